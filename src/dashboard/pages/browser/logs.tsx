import { ScrollText } from 'lucide-react';
import { type BrowserView, readBrowserLogs } from '../../../protocol/api/browsers.ts';
import { useApi } from '../../api/queries.ts';
import { Code, CopyButton } from '../../ui/copy.tsx';
import { humanize } from '../../ui/format.ts';
import { Loaded } from '../../ui/loaded.tsx';
import { Empty, Facts, Section } from '../../ui/page.tsx';
import { PartState } from './parts.tsx';

const LOG_MS = 3000;

export function LogsPanel({ browser }: { browser: BrowserView }) {
  const log = useApi(readBrowserLogs, { params: { id: browser.id } }, { every: LOG_MS });
  const text = log.data?.lines.join('\n');
  return (
    <>
      {browser.parts.length > 0 && (
        <Section title="Parts">
          <Facts
            facts={Object.fromEntries(
              browser.parts.map((part) => [humanize(part.name), <PartState key={part.name} part={part} />]),
            )}
          />
        </Section>
      )}
      <Section title="Log" actions={text && <CopyButton text={text} label="the log" />}>
        <Loaded query={log}>
          {() => (text ? <Code>{text}</Code> : <Empty icon={ScrollText} title="Nothing is logged" />)}
        </Loaded>
      </Section>
    </>
  );
}
