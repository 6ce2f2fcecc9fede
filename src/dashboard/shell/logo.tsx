export function Logo() {
  return (
    <span className="flex items-center gap-2 font-bold text-base tracking-tight">
      <svg viewBox="3 3 26 26" aria-hidden="true" className="size-6 fill-none stroke-[2.2] stroke-brass">
        <circle cx="16" cy="16" r="7.5" />
        <path d="M16 4.5v23M6 10.25l20 11.5M6 21.75l20-11.5" strokeLinecap="round" />
        <circle cx="16" cy="16" r="2" className="fill-brass" />
      </svg>
      Wheelhouse
    </span>
  );
}
