// Building the page without ever treating text as markup.

export const byId = (id) => document.getElementById(id);

export function node(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (text, onclick, className = "") => node("button", { type: "button", className, onclick }, text);

/** Redraws only when the value differs, so that focus, selection and a click under way survive each poll. */
export function whenChanged(draw) {
  let drawn;
  return (value) => {
    const next = JSON.stringify(value);
    if (next !== drawn) draw(value);
    drawn = next;
  };
}
