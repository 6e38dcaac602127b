const player = new Player();
new Editor(showTimeline(player), player);
followNarrative(player);
if (data.outlook) {
  showAnswers(player, data.outlook);
  showTimeLeft(data.outlook.timeLeft);
}
player.seek(Number(location.hash.replace("#t=", "")) || 0);
