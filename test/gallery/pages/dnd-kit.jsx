import { closestCenter, DndContext, DragOverlay, PointerSensor, useSensor, useSensors } from '@dnd-kit/core';
import { arrayMove, rectSortingStrategy, SortableContext, useSortable } from '@dnd-kit/sortable';
import { CSS } from '@dnd-kit/utilities';
import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

const { count = 6, columns = 1, height, overlay, handles, activation } = window.options;
const CARD = { border: '1px solid gray', padding: 12, background: 'white', userSelect: 'none' };

function Card({ id }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id });
  const grip = { ...attributes, ...listeners };
  const style = { ...CARD, transform: CSS.Transform.toString(transform), transition };
  return (
    <div ref={setNodeRef} id={`card-${id}`} style={style} {...(!handles && grip)}>
      {handles && (
        <button type="button" aria-label={`Move ${id}`} {...grip}>
          ⠿
        </button>
      )}
      Card {id}
    </div>
  );
}

function List() {
  const [ids, setIds] = useState(Array.from({ length: count }, (_, index) => index + 1));
  const [dragged, setDragged] = useState();
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint: activation }));
  useEffect(() => {
    window.model = () => ids;
  }, [ids]);
  function drop({ active, over }) {
    setDragged(undefined);
    if (over) setIds(arrayMove(ids, ids.indexOf(active.id), ids.indexOf(over.id)));
  }
  const grid = { display: 'grid', gap: 8, gridTemplateColumns: `repeat(${columns}, 200px)` };
  return (
    <DndContext
      sensors={sensors}
      collisionDetection={closestCenter}
      onDragStart={({ active }) => setDragged(active.id)}
      onDragEnd={drop}
    >
      <SortableContext items={ids} strategy={rectSortingStrategy}>
        <div style={{ ...grid, height, overflowY: height && 'auto' }}>
          {ids.map((id) => (
            <Card key={id} id={id} />
          ))}
        </div>
      </SortableContext>
      {overlay && <DragOverlay>{dragged && <div style={CARD}>Card {dragged}</div>}</DragOverlay>}
    </DndContext>
  );
}

createRoot(document.getElementById('root')).render(<List />);
