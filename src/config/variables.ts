export const PREFIX = 'WHEELHOUSE_';

export interface Variable {
  name: string;
  value: string;
  place: string;
}

// Kubernetes gives each pod such variables for every service, and ours is likely to be called wheelhouse.
function isServiceLink({ name, value }: Variable): boolean {
  return /_SERVICE_(HOST|PORT)(_|$)|_PORT_\d+_(TCP|UDP)/.test(name) || (/_PORT$/.test(name) && /^tcp:\/\//.test(value));
}

export function isOurs(variable: Variable): boolean {
  return variable.name.startsWith(PREFIX) && variable.value.trim() !== '' && !isServiceLink(variable);
}

export function processVariables(env: NodeJS.ProcessEnv): Variable[] {
  return Object.entries(env)
    .map(([name, value = '']) => ({ name: name.toUpperCase(), value, place: 'The environment' }))
    .filter(isOurs);
}
