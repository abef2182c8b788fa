// A portal would link to its own page of the protein or the variant.
addEventListener("seqlark-select", ({ detail }) => {
  const name = detail.subject ?? detail.name;
  if (name) document.querySelector("#chosen").textContent = `The portal was told of ${name}.`;
});
