// A click leaves the focus on a button or menu. That must not take the page's own keys away.

let pointed = false;
addEventListener("pointerdown", () => (pointed = true), true);
addEventListener("keydown", ({ key }) => (pointed &&= key !== "Tab"), true);

/** Whether a key is meant for one of these controls, because the keyboard has led there. */
export function meantFor({ target }, controls) {
  if (!target.matches(controls)) return false;
  if (pointed) target.blur();
  return !pointed;
}
