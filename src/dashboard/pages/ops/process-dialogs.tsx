import { formatSize } from '../../../protocol/file-name.ts';
import { SIGNALS } from '../../../protocol/ops-link.ts';
import type { ProcessDetails, ProcessSummary } from '../../../protocol/ops-replies.ts';
import { Code } from '../../ui/copy.tsx';
import { Dialog, FormDialog } from '../../ui/dialog.tsx';
import { Select, TextField } from '../../ui/form.tsx';
import { formatDuration, humanize } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { Clock } from '../../ui/time.tsx';
import { showDone } from '../../ui/toasts.tsx';
import { ApprovalHint, ToolResult } from './approval-hint.tsx';
import { useToolChange, useToolRead } from './tool-calls.ts';

interface Props {
  process: ProcessSummary;
  onClose(): void;
}

export const nameOf = ({ name, pid }: ProcessSummary) => `${name} (${pid})`;

export function DetailsDialog({ process, onClose }: Props) {
  const query = useToolRead<ProcessDetails>('process_get_process_details', { pid: process.pid });
  return (
    <Dialog title={nameOf(process)} onClose={onClose}>
      <ToolResult query={query}>
        {(details) => (
          <div className="flex flex-col gap-4">
            <Code>{details.command_line}</Code>
            <Facts
              facts={{
                State: humanize(details.state),
                User: details.user,
                Parent: details.ppid,
                Started: <Clock at={details.start_time} />,
                Threads: details.threads,
                Memory: formatSize(details.memory_bytes),
                'CPU time': formatDuration(details.cpu_times.total_seconds * 1000),
                'Open files': details.open_files?.count ?? "Hidden from the hub's user",
              }}
            />
            {details.open_files?.paths[0] && <Code>{details.open_files.paths.join('\n')}</Code>}
          </div>
        )}
      </ToolResult>
    </Dialog>
  );
}

export function SignalDialog({ process, onDone, onClose }: Props & { onDone(): void }) {
  const { pid, start_time } = process;
  const change = useToolChange('process_send_signal', ({ data }) => {
    showDone(String(data.message));
    onDone();
    onClose();
  });
  return (
    <FormDialog
      title={`Signal ${nameOf(process)}?`}
      submit="Send"
      look="danger"
      action={change}
      onClose={onClose}
      onSubmit={(values) =>
        change.mutate({ pid, start_time, signal: values.text('signal'), reason: values.optional('reason') })
      }
    >
      <Code>{process.command}</Code>
      <Select name="signal" label="Signal" hint="TERM asks it to end. The others work only if the settings allow them.">
        {SIGNALS.map((signal) => (
          <option key={signal}>{signal}</option>
        ))}
      </Select>
      <TextField name="reason" label="Reason" maxLength={500} hint="Optional. It goes in the audit log." />
      <ApprovalHint heldBy={change.heldBy} />
    </FormDialog>
  );
}
