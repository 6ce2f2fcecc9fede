export const THEMES = ['system', 'light', 'dark'] as const;

export function savedTheme(): string {
  return localStorage.getItem('theme') ?? 'system';
}

export function applySavedTheme(): void {
  document.documentElement.dataset.theme = savedTheme();
}

export function saveTheme(theme: string): void {
  localStorage.setItem('theme', theme);
  applySavedTheme();
}
