import { Play, SquareTerminal } from 'lucide-react';
import { useRef, useState } from 'react';
import type { ConsoleListing } from '../../../protocol/ops-replies.ts';
import { ApiError } from '../../api/errors.ts';
import { useHasRole } from '../../shell/signed-in.tsx';
import { Button } from '../../ui/button.tsx';
import { Code, Copyable } from '../../ui/copy.tsx';
import { Form, Select, TextField } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Empty, Section } from '../../ui/page.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { ApprovalHint, ToolResult } from './approval-hint.tsx';
import { RefreshButton } from './refresh-button.tsx';
import { type ToolChange, useToolChange, useToolRead } from './tool-calls.ts';

type Command = ConsoleListing['commands'][number];

/** With no `console`, the hub takes the only one. */
interface Draft {
  command: string;
  console?: string;
}

const COMMAND: Column<Command> = {
  title: 'Command',
  cell: ({ name, usage = name, description }) => (
    <>
      <p className="foreign font-mono text-muted text-xs/5">
        <span className="font-semibold text-ink">{name}</span>
        {usage.startsWith(name) && usage.slice(name.length)}
      </p>
      {description && <p className="foreign">{description}</p>}
    </>
  ),
};

const CONSOLE: Column<Command> = { title: 'Console', cell: (command) => command.console };

function Outcome({ run }: { run: ToolChange }) {
  const partial = run.error instanceof ApiError && run.error.details.output;
  if (typeof partial === 'string') return <Code>{partial}</Code>;
  if (!run.data) return <ApprovalHint heldBy={run.heldBy} onCancel={run.cancel} />;
  const { success, text = '' } = run.data;
  return (
    <>
      <Notice tone={success ? 'good' : 'bad'} title={success ? 'The command succeeded.' : 'The command failed.'} />
      <Copyable text={text} label="the output" />
    </>
  );
}

export function ConsoleTab() {
  const list = useToolRead<ConsoleListing>('list_console_commands');
  const run = useToolChange('execute_console_command');
  const [draft, setDraft] = useState<Draft>({ command: '' });
  const field = useRef<HTMLInputElement>(null);
  const isOperator = useHasRole('operator');
  const consoles = list.data?.consoles ?? [];
  const chosen = draft.console ?? consoles[0];

  if (list.data && consoles.length === 0) {
    return (
      <Empty icon={SquareTerminal} title="No console is set up">
        An admin can add a Symfony, artisan or manage.py console under <code>tools.console</code>.
      </Empty>
    );
  }

  function take({ name, console }: Command): void {
    setDraft({ command: `${name} `, console });
    field.current?.focus();
  }
  const use: Column<Command> = {
    title: 'Actions',
    kind: 'actions',
    cell: (command) => (
      <Button size="small" aria-label={`Use ${command.name} of ${command.console}`} onClick={() => take(command)}>
        Use
      </Button>
    ),
  };
  return (
    <>
      {isOperator && (
        <Section title="Run a command" about="There is no shell: quotes group words, and nothing else is special.">
          <Form error={run.error} onSubmit={() => run.mutate({ command: draft.command.trim(), console: chosen })}>
            <div className="flex flex-wrap items-start gap-2">
              {consoles.length > 1 && (
                <Select
                  label="Console"
                  value={chosen}
                  onChange={({ target }) => setDraft({ ...draft, console: target.value })}
                >
                  {consoles.map((name) => (
                    <option key={name}>{name}</option>
                  ))}
                </Select>
              )}
              <TextField
                ref={field}
                name="command"
                label="Command"
                className="flex-1 basis-48 [&_input]:font-mono"
                required
                value={draft.command}
                onChange={({ target }) => setDraft({ ...draft, command: target.value })}
              />
              <Button type="submit" look="primary" icon={Play} className="mt-6" busy={run.isPending}>
                Run
              </Button>
            </div>
          </Form>
          <Outcome run={run} />
        </Section>
      )}
      <Section title="Allowed commands" actions={<RefreshButton query={list} />}>
        {list.data?.failures?.map(({ console, message }) => (
          <Notice key={console} tone="warn" title={`${console}: ${message}`} />
        ))}
        <ToolResult query={list}>
          {({ commands }) =>
            commands.length === 0 ? (
              <Empty icon={SquareTerminal} title="No commands are allowed">
                An admin can name them in a console's <code>allowed_commands</code>.
              </Empty>
            ) : (
              <Table<Command>
                label="Allowed commands"
                rows={commands}
                keyOf={(command) => `${command.console} ${command.name}`}
                columns={[COMMAND, ...(consoles.length > 1 ? [CONSOLE] : []), ...(isOperator ? [use] : [])]}
              />
            )
          }
        </ToolResult>
      </Section>
    </>
  );
}
