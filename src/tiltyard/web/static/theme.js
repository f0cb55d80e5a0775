// Loaded before the page is drawn, so that a chosen theme never flashes the other one.
{
  const page = document.documentElement;
  const KEY = "tiltyard-theme";
  try {
    if (localStorage.getItem(KEY)) page.dataset.theme = localStorage.getItem(KEY);
  } catch {
    // Storage is switched off: the device's own theme applies.
  }
  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-switch-theme]")) return;
    const device = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    page.dataset.theme = (page.dataset.theme ?? device) === "dark" ? "light" : "dark";
    localStorage.setItem(KEY, page.dataset.theme);
  });
}
