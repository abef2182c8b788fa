import { css } from "lit";

/** Buttons and text that all the page's elements share. Colours come from `page.css`. */
export const controls = css`
  :host { display: block; }
  * { box-sizing: border-box; }
  button, .button, input, select, textarea {
    padding: 0.45rem 0.8rem;
    border: 1px solid var(--rule);
    border-radius: 0.4rem;
    background: var(--card);
    color: inherit;
    font: inherit;
    text-decoration: none;
  }
  button, .button { cursor: pointer; }
  button:disabled { cursor: default; opacity: 0.5; }
  .primary { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
  :focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
  .row { display: flex; flex-wrap: wrap; align-items: center; gap: 0.6rem; }
  a:not(.button) { color: var(--accent); }
  .muted { color: var(--muted); font-size: 0.9rem; }
  h3 { margin: 1.5rem 0 0.25rem; font-size: 1rem; }
  pre {
    margin: 0.5rem 0 0;
    padding: 0.75rem 1rem;
    border: 1px solid var(--rule);
    border-radius: 0.5rem;
    background: var(--card);
    font: 0.85rem / 1.35 ui-monospace, monospace;
    overflow-x: auto;
  }
`;

export const panel = css`
  section { margin-top: 1.5rem; overflow-wrap: anywhere; }
  .drop {
    padding: 2rem 1rem;
    border: 2px dashed var(--rule);
    border-radius: 0.75rem;
    background: var(--card);
    text-align: center;
    overflow-wrap: anywhere;
  }
  .drop.over { border-color: var(--accent); }
  .drop p { margin: 0; }
  .drop .row { justify-content: center; margin-top: 1rem; }
  .fields { align-items: end; margin-top: 1rem; }
  label { display: grid; flex: 1 1 9rem; gap: 0.2rem; font-size: 0.9rem; }
  label > * { width: 100%; height: 2.5rem; font-size: 1rem; }
  details { margin-top: 1rem; }
  summary { width: fit-content; cursor: pointer; }
  progress { flex: 1 1 12rem; accent-color: var(--accent); }
  h2 { margin: 0; font-size: 1.15rem; }
  h2 + p { margin: 0.25rem 0 1rem; }
  .figure { margin: 1.25rem 0; border: 1px solid var(--rule); border-radius: 0.5rem; overflow: auto; }
  img { display: block; width: 100%; }
  .notes { margin: 0 0 1rem; padding-left: 1.2rem; }
  .downloads { margin-bottom: 1.25rem; }
  .command { white-space: pre-wrap; }
  .alert { padding: 0.6rem 1rem; border-left: 4px solid var(--alert); background: var(--card); }
`;

/** For a panel with several drop zones, and a figure that scrolls rather than shrinks. */
export const sideBySide = css`
  .inputs { display: flex; flex-wrap: wrap; gap: 0.75rem; }
  .drop { display: flex; flex: 1 1 16rem; flex-direction: column; gap: 0.4rem; padding: 1rem; text-align: start; }
  .drop .row { justify-content: start; margin-top: auto; padding-top: 0.3rem; }
  .figure { max-height: 38rem; }
  .figure img { min-width: 40rem; }
`;
