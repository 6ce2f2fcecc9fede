import type { Compilable, Kysely } from 'kysely';

type Value = string | number | null;

/**
 * Compiles a query once, for the few that every call makes: building one costs more than the store's answer does.
 * `build` gets stand-ins for the values, which it may only pass on. Each run asks the store, and gives the first row.
 */
export type Prepare = <Values extends Record<keyof Values, Value>, Row>(
  build: (values: Values) => Compilable<Row>,
) => (values: Values) => Promise<Row | undefined>;

/** The stand-ins pass through Kysely's plugins in place of the values, so `adapt` must do what those would have done. */
export function createPrepare(db: Pick<Kysely<never>, 'executeQuery'>, adapt = (value: unknown) => value): Prepare {
  return <Values, Row>(build: (values: Values) => Compilable<Row>) => {
    const standIns = new Proxy({}, { get: (_, name: string) => Symbol(name) });
    const compiled = build(standIns as Values).compile();
    return async (values: Values) => {
      const parameters = compiled.parameters.map((fixed) =>
        typeof fixed === 'symbol' ? adapt(values[fixed.description as keyof Values]) : fixed,
      );
      return (await db.executeQuery<Row>({ ...compiled, parameters })).rows[0];
    };
  };
}
