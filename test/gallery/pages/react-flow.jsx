import { addEdge, NodeResizer, ReactFlow, useEdgesState, useNodesState } from '@xyflow/react';
import '@xyflow/react/dist/style.css';
import { useEffect } from 'react';
import { createRoot } from 'react-dom/client';

const NODES = [
  { id: 'read', position: { x: 50, y: 50 }, data: { label: 'Read' } },
  { id: 'filter', position: { x: 300, y: 200 }, data: { label: 'Filter' } },
  { id: 'write', position: { x: 50, y: 380 }, data: { label: 'Write' } },
  { id: 'note', type: 'note', position: { x: 550, y: 50 }, width: 120, height: 80, data: {} },
];
const NODE_TYPES = {
  note: () => (
    <>
      <NodeResizer />
      Note
    </>
  ),
};

function Flow() {
  const [nodes, , onNodesChange] = useNodesState(NODES);
  const [edges, setEdges, onEdgesChange] = useEdgesState([{ id: 'first', source: 'read', target: 'filter' }]);
  useEffect(() => {
    const byId = Object.fromEntries(nodes.map((node) => [node.id, node]));
    if (nodes.every(({ measured }) => measured)) window.model = () => ({ nodes: byId, edges });
  }, [nodes, edges]);
  return (
    <div style={{ width: 900, height: 520 }}>
      <ReactFlow
        {...{ nodes, edges, onNodesChange, onEdgesChange }}
        nodeTypes={NODE_TYPES}
        onConnect={(connection) => setEdges((present) => addEdge(connection, present))}
      />
    </div>
  );
}

createRoot(document.getElementById('root')).render(<Flow />);
