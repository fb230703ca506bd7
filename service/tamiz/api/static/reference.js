// Starts Swagger UI. The key lasts as long as the tab, and is the same as the console's.

const keepKey = (keyOf) => (action) => (payload) => {
  action(payload);
  const key = keyOf(payload);
  if (key !== undefined) sessionStorage.setItem("key", key);
};
const wrapActions = {
  authorize: keepKey((schemes) => schemes.bearer?.value),
  logout: keepKey((names) => (names.includes("bearer") ? "" : undefined)),
};

const viewer = SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#viewer",
  deepLinking: true,
  tryItOutEnabled: true,
  validatorUrl: null,
  plugins: [() => ({ statePlugins: { auth: { wrapActions } } })],
  onComplete() {
    const key = sessionStorage.getItem("key")?.trim();
    if (key) viewer.preauthorizeApiKey("bearer", key);
  },
});
