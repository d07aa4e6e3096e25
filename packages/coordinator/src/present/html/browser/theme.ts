export const FONT = "12px system-ui, sans-serif";

/** A canvas cannot use CSS variables, so charts read them and are drawn again when the theme changes. */
export const themed = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** Follows the system's theme until the reader presses the button. */
export function followTheme(onChange: () => void): void {
  const { classList } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const choose = (isDark: boolean): void => {
    classList.toggle("dark", isDark);
    onChange();
  };
  system.addEventListener("change", () => choose(system.matches));
  const button = document.querySelector("button")!;
  button.hidden = false;
  button.addEventListener("click", () => choose(!classList.contains("dark")));
  choose(system.matches);
}
