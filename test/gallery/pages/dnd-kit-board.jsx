import { closestCorners, DndContext, DragOverlay, useDroppable } from '@dnd-kit/core';
import { arrayMove, SortableContext, useSortable, verticalListSortingStrategy } from '@dnd-kit/sortable';
import { CSS } from '@dnd-kit/utilities';
import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

const CARD = { border: '1px solid gray', padding: 12, marginBottom: 8, background: 'white', userSelect: 'none' };

function Card({ id }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id });
  const style = { ...CARD, transform: CSS.Transform.toString(transform), transition };
  return (
    <div ref={setNodeRef} id={id} className="card" style={style} {...attributes} {...listeners}>
      {id}
    </div>
  );
}

function Column({ id, cards }) {
  const { setNodeRef } = useDroppable({ id });
  return (
    <SortableContext items={cards} strategy={verticalListSortingStrategy}>
      <section ref={setNodeRef} id={id} style={{ width: 200, minHeight: 60, padding: 8, background: 'gainsboro' }}>
        {cards.map((card) => (
          <Card key={card} id={card} />
        ))}
      </section>
    </SortableContext>
  );
}

function Board() {
  const [board, setBoard] = useState({ todo: ['wash', 'dry', 'fold'], doing: ['shop', 'cook', 'eat'], done: [] });
  const [dragged, setDragged] = useState();
  useEffect(() => {
    window.model = () => board;
  }, [board]);
  const columnOf = (id) => (id in board ? id : Object.keys(board).find((column) => board[column].includes(id)));

  function crossColumns({ active, over }) {
    const [from, to] = [columnOf(active.id), columnOf(over?.id)];
    if (!to || from === to) return;
    const index = over.id === to ? board[to].length : board[to].indexOf(over.id);
    const left = board[from].filter((id) => id !== active.id);
    setBoard({ ...board, [from]: left, [to]: board[to].toSpliced(index, 0, active.id) });
  }
  function drop({ active, over }) {
    setDragged(undefined);
    const column = columnOf(active.id);
    const [from, to] = [active.id, over?.id].map((id) => board[column].indexOf(id));
    if (to >= 0) setBoard({ ...board, [column]: arrayMove(board[column], from, to) });
  }
  const handlers = { onDragStart: ({ active }) => setDragged(active.id), onDragOver: crossColumns, onDragEnd: drop };
  return (
    <DndContext collisionDetection={closestCorners} {...handlers}>
      <main style={{ display: 'flex', gap: 20, alignItems: 'start' }}>
        {Object.entries(board).map(([id, cards]) => (
          <Column key={id} id={id} cards={cards} />
        ))}
      </main>
      <DragOverlay>{dragged && <div style={CARD}>{dragged}</div>}</DragOverlay>
    </DndContext>
  );
}

createRoot(document.getElementById('root')).render(<Board />);
