// Building the pages. Text always goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function notify(message) {
  byId("notice").textContent = message;
}

export const LOST = "livemer has stopped: run it again, and open the link that it prints";

/** What a tab keeps through a reload. */
export const kept = {
  get: (name) => JSON.parse(sessionStorage.getItem(name)),
  set: (name, value) => sessionStorage.setItem(name, JSON.stringify(value)),
};
