import * as ContextMenu from '@radix-ui/react-context-menu';
import * as Menu from '@radix-ui/react-dropdown-menu';
import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

const PANEL = { background: 'white', border: '1px solid gray', padding: 8, minWidth: 160, lineHeight: 2 };
const chosen = [];
const item = (Item, name) => <Item onSelect={() => chosen.push(name)}>{name}</Item>;

function Menus() {
  const [wrap, setWrap] = useState(false);
  useEffect(() => {
    window.model = () => ({ chosen, wrap });
  }, [wrap]);
  return (
    <>
      <Menu.Root>
        <Menu.Trigger>File</Menu.Trigger>
        <Menu.Portal>
          <Menu.Content style={PANEL}>
            {item(Menu.Item, 'Rename')}
            <Menu.CheckboxItem checked={wrap} onCheckedChange={setWrap}>
              Wrap lines
            </Menu.CheckboxItem>
            <Menu.Sub>
              <Menu.SubTrigger>Export</Menu.SubTrigger>
              <Menu.Portal>
                <Menu.SubContent style={PANEL}>
                  {item(Menu.Item, 'As PDF')}
                  {item(Menu.Item, 'As CSV')}
                </Menu.SubContent>
              </Menu.Portal>
            </Menu.Sub>
          </Menu.Content>
        </Menu.Portal>
      </Menu.Root>
      <ContextMenu.Root>
        <ContextMenu.Trigger asChild>
          <p style={{ border: '1px dashed gray', padding: 40, marginTop: 200 }}>Quarterly report</p>
        </ContextMenu.Trigger>
        <ContextMenu.Portal>
          <ContextMenu.Content style={PANEL}>
            {item(ContextMenu.Item, 'Delete')}
            {item(ContextMenu.Item, 'Duplicate')}
          </ContextMenu.Content>
        </ContextMenu.Portal>
      </ContextMenu.Root>
    </>
  );
}

createRoot(document.getElementById('root')).render(<Menus />);
