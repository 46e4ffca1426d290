// Lists of buttons that keep their elements, and so the focus, as their items change. Text is never read as markup.

const MOST_LISTED = 12;

const actions = new WeakMap();
const openLists = new Set();

/** Gives `parent` a child for each item, in order. An item keeps its child, which is found by its `key`. */
function reconcile(parent, items, make, update) {
  const old = new Map([...parent.children].map((it) => [it.dataset.key, it]));
  const children = items.map((item) => {
    const child = old.get(item.key) ?? make();
    old.delete((child.dataset.key = item.key));
    update(child, item);
    return child;
  });
  for (const child of old.values()) {
    if (child.contains(document.activeElement)) parent.focus({ preventScroll: true });
    child.remove();
  }
  // An element that is moved loses the focus, so the others are moved round the one that has it.
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next || child.contains(document.activeElement)) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

const focusedKey = (parent) => (parent.contains(document.activeElement) ? document.activeElement.closest("[data-key]")?.dataset.key : undefined);

function dress(button, { style, isChosen, action }) {
  button.className = style;
  button.setAttribute("aria-current", Boolean(isChosen));
  actions.set(button, action);
}

/** A list that is not open shows the items from `first` on, and any that is chosen or has the focus. */
function showList(id, items, first = 0) {
  const [list, more, isOpen] = [byId(id), byId(`${id}-more`), openLists.has(id)];
  const focused = focusedKey(list);
  const shown = items.filter((it, index) => isOpen || (index >= first && index < first + MOST_LISTED) || it.isChosen || it.key === focused);
  const make = () => {
    const row = document.createElement("li");
    row.appendChild(document.createElement("button")).append(...[0, 1].map(() => document.createElement("span")));
    return row;
  };
  reconcile(list, shown, make, ({ firstChild: button }, item) => {
    dress(button, item);
    [button.firstChild.textContent, button.lastChild.textContent] = [item.name, item.note()];
  });
  more.hidden = isOpen ? items.length <= MOST_LISTED : items.length === shown.length;
  more.textContent = isOpen ? "Show fewer" : `Show ${items.length - shown.length} more`;
  more.setAttribute("aria-expanded", isOpen);
  actions.set(more, { list: id });
}
