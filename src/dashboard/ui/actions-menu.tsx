import { Ellipsis, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { IconButton } from './button.tsx';
import { Confirm } from './confirm.tsx';
import { Menu, MenuItem, MenuRule } from './menu.tsx';

interface ActionsMenuProps {
  /** The name of what the items act on. */
  subject: string;
  /** The heading of the question before removal. */
  removeTitle?: string;
  busy?: boolean;
  remove(): Promise<unknown>;
  /** What will follow from removing it. */
  warning: string;
  children: ReactNode;
}

/** What can be done to one thing. The last item is Remove, which asks first. */
export function ActionsMenu({ subject, removeTitle, busy, remove, warning, children }: ActionsMenuProps) {
  const [removing, setRemoving] = useState(false);
  return (
    <>
      <Menu trigger={<IconButton label={`Actions for ${subject}`} icon={Ellipsis} busy={busy} />}>
        {children}
        <MenuRule />
        <MenuItem icon={Trash2} danger onSelect={() => setRemoving(true)}>
          Remove
        </MenuItem>
      </Menu>
      {removing && (
        <Confirm verb="Remove" subject={subject} title={removeTitle} run={remove} onClose={() => setRemoving(false)}>
          {warning}
        </Confirm>
      )}
    </>
  );
}
