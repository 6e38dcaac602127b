/** Let each sentence jump to its time, and mark the course's sentences as the playhead passes them. */
function followNarrative(player) {
  const pane = $(".story");
  const sentences = $$(".course a");
  let latest = sentences[0];

  pane.addEventListener("click", (event) => {
    const sentence = event.target.closest("a");
    if (!sentence) return;
    event.preventDefault();
    player.seek(Number(sentence.dataset.start));
  });

  player.onMove((playhead) => {
    const time = Math.min(playhead, data.duration - 0.0005);
    for (const sentence of sentences) {
      const holds = Number(sentence.dataset.start) <= time && time < Number(sentence.dataset.end);
      sentence.ariaCurrent = holds ? "time" : null;
    }
    const current = sentences.findLast((sentence) => sentence.ariaCurrent);
    if (current !== latest && time > 0) reveal((latest = current));
  });

  // Only the pane scrolls: `scrollIntoView` would move the page, and the video with it.
  function reveal(sentence) {
    const box = sentence.getBoundingClientRect();
    const view = pane.getBoundingClientRect();
    if (box.top < view.top || box.bottom > Math.min(view.bottom, innerHeight)) {
      pane.scrollBy({ top: box.top - view.top - view.height / 3, behavior: "smooth" });
    }
  }
}
