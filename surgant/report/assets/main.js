const player = new Player();
new Editor(showTimeline(player), player);
followNarrative(player);
if (data.forecasts) {
  showAnswers(player, data.forecasts);
  showTimeLeft(data.forecasts.timeLeft);
}
player.seek(Number(location.hash.replace("#t=", "")) || 0);
