import { AllCommunityModule, createGrid, ModuleRegistry } from 'ag-grid-community';

ModuleRegistry.registerModules([AllCommunityModule]);

const { rows = 60, columns = 20, pinned = true, ...gridOptions } = window.options;
const WORDS = 'amber birch cedar delta ember fjord grove heron inlet jetty knoll larch marsh'.split(' ');
const fields = Array.from({ length: columns }, (_, column) => `field${column}`);
const pinnedSide = (column) => (column === 0 ? 'left' : column === columns - 1 ? 'right' : undefined);

const root = document.getElementById('root');
root.style.cssText = 'width: 900px; height: 420px';
createGrid(root, {
  columnDefs: fields.map((field, column) => ({
    field,
    headerName: `Stock ${column}`,
    width: 170,
    editable: true,
    pinned: pinned ? pinnedSide(column) : undefined,
  })),
  rowData: Array.from({ length: rows }, (_, row) =>
    Object.fromEntries(
      fields.map((field, column) => [field, `${WORDS[(row * 5 + column) % WORDS.length]} ${row}.${column}`]),
    ),
  ),
  ...gridOptions,
  onFirstDataRendered({ api }) {
    window.model = () => {
      const shown = api.getAllDisplayedColumns().map((column) => column.getColDef());
      const records = [];
      api.forEachNodeAfterFilterAndSort(({ data }) => records.push(shown.map(({ field }) => data[field])));
      return { header: shown.map(({ headerName }) => headerName), rows: records };
    };
  },
});
