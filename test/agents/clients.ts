// How each client takes the printed set-up, and runs one task unattended against the model at `url`. Keys are made up,
// and telemetry and updates are off.

export const CODING_AGENTS = {
  async 'claude-code'(computer, snippet, url) {
    const env = {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'made-up',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      // Otherwise the model must search for a tool before it sees the schema.
      ENABLE_TOOL_SEARCH: 'false',
    };
    await computer.run(snippet, env);
    return computer.run('claude -p "Pay the bill." --allowedTools mcp__wheelhouse', env);
  },

  async codex(computer, snippet, url) {
    const settings = `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.scripted = { name = "Scripted", base_url = "${url}/v1", env_key = "MODEL_KEY" }
`;
    computer.write('.codex/config.toml', `${settings}\n${snippet}\n`);
    return computer.run('codex exec --skip-git-repo-check "Pay the bill."', { MODEL_KEY: 'made-up' });
  },

  async gemini(computer, snippet, url) {
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    };
    computer.write('.gemini/settings.json', JSON.stringify(settings));
    const env = { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'made-up', GEMINI_CLI_TRUST_WORKSPACE: 'true' };
    await computer.run(`${snippet} --trust`, env);
    return computer.run('gemini --model gemini-2.5-flash -p "Pay the bill."', env);
  },
};
