/** Runs the filters. The page is complete without it. */
export const SCRIPT = `
const form = document.getElementById('filters');
const cards = [...document.querySelectorAll('.finding')];

function applyFilters() {
  const { search, ...choices } = Object.fromEntries(new FormData(form));
  const words = search.toLowerCase().split(' ');
  for (const card of cards) {
    const text = card.textContent.toLowerCase();
    const isChosen = Object.entries(choices).every(([name, value]) => !value || card.dataset[name] === value);
    card.hidden = !isChosen || !words.every((word) => text.includes(word));
  }
  const shown = cards.filter((card) => !card.hidden).length;
  form.elements.count.value = shown + ' of ' + cards.length;
  document.getElementById('no-match').hidden = shown > 0;
}

if (form) {
  form.hidden = false;
  form.addEventListener('input', applyFilters);
  form.addEventListener('submit', (event) => event.preventDefault());
  // A link to a finding has to reach it, whatever the filters hide.
  for (const link of document.querySelectorAll('a[href^="#finding-"]')) {
    link.addEventListener('click', () => {
      form.reset();
      applyFilters();
    });
  }
  applyFilters();
}
`;
