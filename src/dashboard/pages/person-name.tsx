/** Anyone can choose any display name, so where it matters who is meant, the username stands beside it. */
export function PersonName({ name, displayName }: { name: string; displayName: string }) {
  return (
    <>
      <span className="foreign mr-2 font-semibold">{displayName}</span>
      {displayName !== name && <span className="foreign mr-2 text-muted">{name}</span>}
    </>
  );
}
