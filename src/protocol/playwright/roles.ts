/** The roles that Playwright finds with `getByRole`. */
export const ARIA_ROLES = `alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox complementary contentinfo definition deletion dialog directory
  document emphasis feed figure form grid gridcell group heading img insertion link list
  listbox listitem log main marquee math meter menu menubar menuitem menuitemcheckbox
  menuitemradio navigation note option paragraph progressbar radio radiogroup region row
  rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong
  subscript superscript switch tab table tablist tabpanel term textbox time timer toolbar
  tooltip tree treegrid treeitem`.split(/\s+/);
