const KEY = "seqlark-theme";

/** A browser that blocks site data refuses the storage, and the choice then lasts for one visit. */
function remembered<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export function offerThemes(menu: HTMLSelectElement): void {
  const apply = () => {
    document.documentElement.dataset.theme = menu.value;
  };
  menu.value = remembered((storage) => storage.getItem(KEY)) ?? "";
  menu.addEventListener("change", () => {
    apply();
    remembered((storage) => storage.setItem(KEY, menu.value));
  });
  apply();
}
