import { Bot, Eye, Lock, ShipWheel } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { handBack, type ScreenStatus } from '../../protocol/api/screens.ts';
import { useAction } from '../api/queries.ts';
import { Button } from '../ui/button.tsx';
import { classes } from '../ui/classes.ts';
import { FormDialog } from '../ui/dialog.tsx';
import { Checkbox, TextArea } from '../ui/form.tsx';
import type { Wheel } from './use-wheel.ts';

function HandBackDialog({ type, onClose }: { type: string; onClose(): void }) {
  const action = useAction(handBack, { inline: true, onDone: onClose });
  return (
    <FormDialog
      title="Hand the wheel back"
      submit="Hand back"
      look="brass"
      action={action}
      onClose={onClose}
      onSubmit={(values) => action.mutate({ params: { type }, body: { note: values.optional('note') } })}
    >
      <TextArea
        name="note"
        label="Note for the agent"
        maxLength={2000}
        placeholder="Optional"
        hint="It is also told which pages you visited, what you clicked and which fields you filled. Never what you typed."
      />
    </FormDialog>
  );
}

function whoDrives({ controller, accessible }: ScreenStatus, driving: boolean): string {
  if (!controller) return accessible ? 'The agent has the wheel' : 'Nobody has the wheel';
  const privately = controller.private ? ', in private' : '';
  if (driving) return `You have the wheel${privately}`;
  return controller.you
    ? 'You have the wheel in another window'
    : `${controller.account_display_name} has the wheel${privately}`;
}

interface ControlBarProps {
  wheel: Wheel;
  /** May take the wheel from another person. */
  mayForce: boolean;
  /** Buttons that change the view. */
  children: ReactNode;
}

export function ControlBar({ wheel, mayForce, children }: ControlBarProps) {
  const { status, driving } = wheel;
  const [choice, setChoice] = useState(false);
  const [handingBack, setHandingBack] = useState(false);
  const controller = status?.controller;
  const mustBePrivate = status?.must_be_private === true;
  const isPrivate = driving ? controller?.private : mustBePrivate || choice;
  const mayTake = status?.accessible && status.can_control && (!controller || controller.you || mayForce);
  const Icon = controller ? (controller.private ? Lock : ShipWheel) : Bot;

  let takeLabel = 'Take the wheel';
  if (controller) takeLabel = controller.you ? 'Drive here' : 'Take over';

  return (
    <div
      className={classes(
        'flex min-h-12 flex-wrap items-center gap-x-3 gap-y-1 border-b px-3 py-1.5',
        controller ? 'bg-brass-wash' : 'bg-surface',
      )}
    >
      <p
        role="status"
        className={classes('flex min-w-0 items-center gap-2 font-semibold', controller && 'text-brass-ink')}
      >
        <Icon />
        <span className="foreign">{status ? whoDrives(status, driving) : 'Connecting'}</span>
      </p>
      {status && status.viewers > 1 && (
        <span
          className="flex items-center gap-1 text-muted text-xs max-sm:hidden"
          title={status.watchers.map((watcher) => watcher.account_name).join(', ')}
        >
          <Eye /> {status.viewers} watching
        </span>
      )}
      <div className="ml-auto flex items-center">{children}</div>
      {(driving || mayTake) && (
        <div className="flex items-center justify-between gap-3 max-sm:w-full">
          {(driving || !controller?.you) && (
            <Checkbox
              label="Private"
              title={`${mustBePrivate ? 'This handoff was asked for as private. ' : ''}The agent and other viewers see nothing until you hand back.`}
              disabled={mustBePrivate}
              checked={isPrivate}
              onChange={({ target }) => (driving ? wheel.take({ private: target.checked }) : setChoice(target.checked))}
            />
          )}
          {!driving && (
            <Button
              icon={ShipWheel}
              busy={wheel.taking}
              onClick={() => wheel.take(controller?.you ? {} : { private: isPrivate, force: Boolean(controller) })}
            >
              {takeLabel}
            </Button>
          )}
          {controller?.you && (
            <Button look="brass" onClick={() => setHandingBack(true)}>
              Hand back
            </Button>
          )}
        </div>
      )}
      {handingBack && <HandBackDialog type={wheel.type} onClose={() => setHandingBack(false)} />}
    </div>
  );
}
