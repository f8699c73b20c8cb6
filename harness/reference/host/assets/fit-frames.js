// @ts-check
// The only script of a static page, and only of one with frames: it gives each the height that it reports.
addEventListener("message", ({ source, data }) => {
  if (data?.dil !== "height" || !Number.isFinite(data.height)) return;
  for (const frame of document.querySelectorAll("iframe")) {
    if (frame.contentWindow === source && frame.dataset.dFrame === "fit") frame.style.height = `${data.height}px`;
  }
});
