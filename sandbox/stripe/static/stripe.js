// A stand-in for Stripe.js, with cards and bank debits. It draws into shadow roots with constructed stylesheets, which
// a strict Content-Security-Policy allows and which the host page's styles cannot reach.
(() => {
  "use strict";

  const ORIGIN = new URL(document.currentScript.src).origin;
  const STYLES = "{element.css}"; // Filled in as the script is served.
  const SAMPLES = {
    Visa: "4242 4242 4242 4242",
    Mastercard: "5555 5555 5555 4444",
    Declined: "4000 0000 0000 9995",
    "3-D Secure": "4000 0025 0000 3155",
  };
  const DEBITS = {
    sepa_debit: { currency: "eur", scheme: "SEPA Direct Debit", prefix: "", sample: "DE89370400440532013000" },
    us_bank_account: { currency: "usd", scheme: "ACH Direct Debit", prefix: "ach:", sample: "000123456789" },
    bacs_debit: { currency: "gbp", scheme: "Bacs Direct Debit", prefix: "bacs:", sample: "00012345" },
  };
  const LIGHT = {
    accessibleColorOnColorPrimary: "#fff",
    borderRadius: "8px",
    colorBackground: "#fff",
    colorDanger: "#df1b41",
    colorPrimary: "#0570de",
    colorText: "#30313d",
    colorTextSecondary: "color-mix(in srgb, var(--colorText) 72%, transparent)",
    fontFamily: "system-ui, sans-serif",
    fontSizeBase: "16px",
    line: "color-mix(in srgb, var(--colorText) 24%, transparent)",
  };
  const NIGHT = { ...LIGHT, colorBackground: "#30313d", colorDanger: "#fe87a1", colorText: "#fff" };
  const PAYMENT = { result: "paymentIntent", prefix: "pi" };
  const SETUP = { result: "setupIntent", prefix: "seti" };

  class IntegrationError extends Error {
    name = "IntegrationError";
  }

  function insist(condition, message) {
    if (!condition) throw new IntegrationError(message);
  }

  function kindOf(clientSecret) {
    const kind = [PAYMENT, SETUP].find(({ prefix }) => new RegExp(`^${prefix}_\\w+_secret_\\w+$`).test(clientSecret));
    insist(kind, "clientSecret should be a client secret of the form ${id}_secret_${secret}.");
    return kind;
  }

  const invalidRequest = (message) => ({ error: { type: "invalid_request_error", message } });

  // Drawing.

  function node(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function isolated(content) {
    const host = node("div");
    const root = host.attachShadow({ mode: "open" });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    root.adoptedStyleSheets = [sheet];
    root.append(content);
    return host;
  }

  function paint(surface, appearance) {
    const variables = { ...(appearance?.theme === "night" ? NIGHT : LIGHT) };
    for (const [name, value] of Object.entries(appearance?.variables ?? {})) variables[name] = value || variables[name];
    for (const [name, value] of Object.entries(variables)) surface.style.setProperty(`--${name}`, value);
  }

  function askBank(appearance) {
    return new Promise((resolve) => {
      const answer = (text, className) =>
        node("button", { type: "button", className, onclick: () => dialog.close(className) }, text);
      const dialog = node(
        "dialog",
        { className: "surface", ariaLabel: "3-D Secure" },
        node("h2", {}, "3-D Secure"),
        node("p", {}, "Your bank wants to check that this is you."),
        node("p", { className: "note" }, "A stand-in for the bank's own page."),
        node("div", { className: "answers" }, answer("Fail", "fail"), answer("Approve", "approve")),
      );
      const host = isolated(dialog);
      dialog.onclose = () => {
        host.remove();
        resolve(dialog.returnValue === "approve");
      };
      paint(dialog, appearance);
      document.body.append(host);
      dialog.showModal();
    });
  }

  // The card form.

  const digitsOf = (input) => input.value.replace(/\D/g, "");

  function passesLuhn(number) {
    const values = [...number].reverse().map((digit, index) => digit * (index % 2 ? 2 : 1));
    return values.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
  }

  class CardForm {
    type = "card";

    constructor(number, onChange) {
      const year = (new Date().getFullYear() + 4) % 100;
      const input = (id, value, maxLength) => node("input", { id, value, maxLength, inputMode: "numeric" });
      const field = (label, control, className = "") =>
        node("div", { className }, node("label", { htmlFor: control.id }, label), control);
      this.onChange = onChange;
      this.number = input("number", number, 23);
      this.expiry = input("expiry", `12 / ${year}`, 7);
      this.cvc = input("cvc", "123", 4);
      this.problem = node("p", { className: "problem wide", role: "alert" });
      this.chips = Object.entries(SAMPLES).map(([text, value]) =>
        node("button", { type: "button", value, onclick: () => this.#fill(value) }, text),
      );
      this.surface = node(
        "div",
        { className: "form", oninput: () => this.#edited() },
        field("Card number", this.number, "wide"),
        field("Expiry", this.expiry),
        field("CVC", this.cvc),
        this.problem,
        node(
          "div",
          { className: "samples wide" },
          node("p", { className: "note" }, "Stand-in test cards. No money moves."),
          node("div", { className: "chips" }, ...this.chips),
        ),
      );
      this.#tidy();
    }

    get card() {
      const expiry = digitsOf(this.expiry);
      return { number: digitsOf(this.number), month: +expiry.slice(0, 2), year: 2000 + +expiry.slice(2) };
    }

    get details() {
      return { card: this.card };
    }

    get empty() {
      return !this.card.number;
    }

    get fault() {
      const { number, month, year } = this.card;
      const checks = [
        [number.length >= 13, this.number, "incomplete_number", "Your card number is incomplete."],
        [passesLuhn(number), this.number, "invalid_number", "Your card number is invalid."],
        [month >= 1 && month <= 12 && year > 2009, this.expiry, "incomplete_expiry", "The expiry date is incomplete."],
        [new Date(year, month) > new Date(), this.expiry, "invalid_expiry_year_past", "The expiry date is in the past."],
        [digitsOf(this.cvc).length >= 3, this.cvc, "incomplete_cvc", "Your card's security code is incomplete."],
      ];
      const [, input, code, message] = checks.find(([passed]) => !passed) ?? [];
      return input && { input, code, message };
    }

    #fill(number) {
      this.number.value = number;
      this.#edited();
    }

    #edited() {
      this.#tidy();
      this.onChange();
    }

    #tidy() {
      this.number.value = digitsOf(this.number).replace(/(\d{4})(?=\d)/g, "$1 ");
      this.expiry.value = digitsOf(this.expiry).replace(/^(\d\d)(?=\d)/, "$1 / ");
      this.problem.textContent = "";
      for (const input of [this.number, this.expiry, this.cvc]) input.ariaInvalid = null;
      for (const chip of this.chips) chip.ariaPressed = String(chip.value === this.number.value);
    }
  }

  // The bank account form, and the choice between the two.

  class AccountForm {
    constructor(type, onChange) {
      const { scheme, sample } = DEBITS[type];
      this.type = type;
      this.account = node("input", { id: "account", value: sample, maxLength: 42, spellcheck: false });
      this.problem = node("p", { className: "problem wide", role: "alert" });
      const oninput = () => {
        this.problem.textContent = "";
        this.account.ariaInvalid = null;
        onChange();
      };
      this.surface = node(
        "div",
        { className: "form", oninput },
        node("div", { className: "wide" }, node("label", { htmlFor: "account" }, "Account"), this.account),
        this.problem,
        node("p", { className: "note wide" }, `By confirming, you authorise payments from this account by ${scheme}.`),
      );
    }

    get details() {
      const { prefix } = DEBITS[this.type];
      return { account: prefix + this.account.value.trim().replace(prefix, "") };
    }

    get empty() {
      return !this.account.value.trim();
    }

    get fault() {
      const message = "Your account number is incomplete.";
      return this.empty && { input: this.account, code: "incomplete_account_number", message };
    }
  }

  class PaymentForm {
    #card;
    #onChange;
    #offered;

    constructor(number, onChange) {
      this.#card = new CardForm(number, onChange);
      this.#onChange = onChange;
      this.surface = node("div", { className: "surface" });
    }

    /** As Stripe does, this silently drops a type that cannot take the currency. */
    offer(types, currency) {
      const debit = types.find((type) => type in DEBITS && (!currency || DEBITS[type].currency === currency));
      const card = types.includes("card") || !debit;
      if (this.#offered === `${card} ${debit}`) return;
      this.#offered = `${card} ${debit}`;
      const forms = [card && this.#card, debit && new AccountForm(debit, this.#onChange)].filter(Boolean);
      this.tabs = forms.map((form) => ({ form, button: this.#button(form) }));
      const choice = node("div", { className: "choice" }, ...this.tabs.map(({ button }) => button));
      this.surface.replaceChildren(...(forms.length > 1 ? [choice] : []), ...forms.map((form) => form.surface));
      this.#show(forms[0]);
    }

    validate() {
      if (!this.chosen.fault) return {};
      const { input, code, message } = this.chosen.fault;
      input.ariaInvalid = "true";
      this.chosen.problem.textContent = message;
      return { error: { type: "validation_error", code, message } };
    }

    #button(form) {
      const onclick = () => {
        this.#show(form);
        this.#onChange();
      };
      return node("button", { type: "button", onclick }, form === this.#card ? "Card" : "Bank account");
    }

    #show(chosen) {
      this.chosen = chosen;
      for (const { form, button } of this.tabs) {
        form.surface.hidden = form !== chosen;
        button.ariaPressed = String(form === chosen);
      }
    }
  }

  // Elements.

  class PaymentElement {
    #listeners = [];
    #elements;
    #host;
    #destroyed = false;

    constructor(elements) {
      this.#elements = elements;
      // Whoever saves a card is usually replacing the one that they paid with.
      const sample = elements.options.mode === "setup" ? SAMPLES.Mastercard : SAMPLES.Visa;
      this.form = new PaymentForm(sample, () => this.#changed());
      this.#host = isolated(this.form.surface);
      this.draw();
    }

    draw() {
      const { options, intent } = this.#elements;
      const types = options.allowedPaymentMethodTypes ?? intent?.payment_method_types ?? ["card"];
      this.form.offer(types, options.currency ?? intent?.currency);
      paint(this.form.surface, options.appearance);
    }

    get mounted() {
      return this.#host.isConnected;
    }

    mount(target) {
      const parent = typeof target === "string" ? document.querySelector(target) : target;
      insist(!this.#destroyed, "This Element has already been destroyed. Please create a new one.");
      insist(!this.mounted, "This Element is already mounted. Use `unmount()` before re-mounting.");
      insist(parent, `The selector you specified (${target}) applies to no DOM elements.`);
      parent.replaceChildren(this.#host);
      this.#elements.load().then(({ error }) => {
        if (error) {
          this.unmount();
          this.#emit("loaderror", { error });
        } else {
          this.draw();
          this.#emit("ready");
          this.#changed();
        }
      });
    }

    unmount() {
      this.#host.remove();
    }

    destroy() {
      this.unmount();
      this.#destroyed = true;
      this.#listeners = [];
      this.#elements.payment = null;
    }

    on(event, handler) {
      this.#listeners.push({ event, handler });
      return this;
    }

    #changed() {
      const { empty, fault, type } = this.form.chosen;
      this.#emit("change", { complete: !fault, empty, collapsed: false, value: { type } });
    }

    #emit(name, details = {}) {
      for (const { event, handler } of this.#listeners) {
        if (event === name) handler({ elementType: "payment", ...details });
      }
    }
  }

  class Elements {
    payment = null;
    intent = null;
    submitted = false;
    #retrieve;

    constructor(options, retrieve) {
      const { clientSecret, mode, amount, currency } = options;
      insist(!("paymentMethodTypes" in options), "`paymentMethodTypes` is gone. Use `allowedPaymentMethodTypes`.");
      insist(!clientSecret !== !mode, "Pass either a `clientSecret` or a `mode` to elements().");
      if (mode) {
        insist(["payment", "setup", "subscription"].includes(mode), `Invalid value for elements(): mode ${mode}.`);
        insist(mode === "setup" || Number.isInteger(amount), "Invalid value for elements(): amount is not an integer.");
        insist(mode !== "payment" || amount > 0, "Invalid value for elements(): amount must be greater than 0.");
        insist(/^[a-z]{3}$/.test(currency), "Invalid value for elements(): currency should be a lowercase code.");
      } else {
        kindOf(clientSecret);
      }
      this.options = { ...options };
      this.#retrieve = retrieve;
    }

    create(type, options = {}) {
      insist(type === "payment", `The stand-in does not model the ${type} Element.`);
      insist(!this.payment, "Can only create one Element of type payment.");
      insist(typeof options.layout?.radios !== "boolean", "Invalid value for layout.radios: it should be a string.");
      this.payment = new PaymentElement(this);
      return this.payment;
    }

    getElement(type) {
      return type === "payment" ? this.payment : null;
    }

    update(options) {
      Object.assign(this.options, options);
      this.payment?.draw();
    }

    async submit() {
      const result = this.form.validate();
      this.submitted = !result.error;
      return result;
    }

    get form() {
      insist(this.payment?.mounted, "`elements` should have a mounted Payment Element.");
      return this.payment.form;
    }

    async load() {
      if (!this.options.clientSecret) return {};
      const { intent, error } = await this.#retrieve(this.options.clientSecret);
      this.intent = intent;
      const finished = ["succeeded", "canceled"].includes(intent?.status);
      return finished ? invalidRequest("This intent is in a terminal state and cannot initialize Elements.") : { error };
    }

    /** In the deferred flow, what the buyer was shown has to agree with the intent that is made afterwards. */
    disagreement(intent) {
      const { mode, amount, currency, setupFutureUsage } = this.options;
      if (!mode || intent.object === "setup_intent") return null;
      if (mode === "setup") return "Elements in setup mode cannot confirm a PaymentIntent.";
      const usage = setupFutureUsage ?? (mode === "subscription" ? "off_session" : null);
      const shown = Object.entries({ amount, currency, setup_future_usage: usage });
      const [name, value] = shown.find(([name, value]) => intent[name] !== value) ?? [];
      return name && `The provided ${name} (${intent[name]}) does not match the expected ${name} (${value}).`;
    }
  }

  // The Stripe object.

  window.Stripe = function Stripe(key, { stripeAccount } = {}) {
    insist(typeof key === "string" && key.startsWith("pk_"), "Stripe() takes a publishable key.");
    insist(stripeAccount === undefined || typeof stripeAccount === "string", "stripeAccount should be a string.");
    let latestElements = null;

    async function call(action, clientSecret, details = {}) {
      // A plain-text body spares the request a CORS preflight.
      const body = JSON.stringify({ key, stripe_account: stripeAccount, client_secret: clientSecret, ...details });
      try {
        return await (await fetch(`${ORIGIN}/browser/${action}`, { method: "POST", body })).json();
      } catch {
        return { error: { type: "api_connection_error", message: "We could not connect to our payments provider." } };
      }
    }

    const retrieve = (clientSecret) => call("retrieve", clientSecret);
    const shaped = (kind, { intent, error }) => (error ? { error } : { [kind.result]: intent });

    async function challenge(clientSecret) {
      return call("authenticate", clientSecret, { approve: await askBank(latestElements?.options.appearance) });
    }

    async function submit(clientSecret, elements, paymentMethod) {
      if (elements) {
        insist(!elements.options.mode || elements.submitted, "elements.submit() must be called before confirming.");
        const validation = elements.form.validate();
        if (validation.error) return validation;
      }
      const { intent, error } = await retrieve(clientSecret);
      if (error) return { error };
      if (!elements && !paymentMethod && !intent.payment_method) return invalidRequest("A payment method is missing.");
      const disagreement = elements?.disagreement(intent);
      if (disagreement) return invalidRequest(disagreement);
      return call("confirm", clientSecret, elements ? elements.form.chosen.details : { payment_method: paymentMethod });
    }

    async function confirm(kind, { elements, clientSecret, confirmParams = {}, redirect = "always" }) {
      const secret = clientSecret ?? elements?.options.clientSecret;
      insist(kindOf(secret) === kind, `That client secret does not belong to a ${kind.result}.`);
      insist(redirect === "if_required" || confirmParams.return_url, 'Pass a return_url or redirect: "if_required".');
      let result = await submit(secret, elements, confirmParams.payment_method);
      if (result.intent?.status === "requires_action") result = await challenge(secret);
      return result.error || redirect === "if_required" ? shaped(kind, result) : leave(confirmParams, result.intent);
    }

    function leave({ return_url }, intent) {
      const url = new URL(return_url);
      url.searchParams.set(intent.object, intent.id);
      url.searchParams.set(`${intent.object}_client_secret`, intent.client_secret);
      url.searchParams.set("redirect_status", intent.status);
      location.assign(url);
      return new Promise(() => {});
    }

    return {
      elements: (options = {}) => (latestElements = new Elements(options, retrieve)),
      confirmPayment: (options) => confirm(PAYMENT, options),
      confirmSetup: (options) => confirm(SETUP, options),
      retrievePaymentIntent: async (clientSecret) => shaped(PAYMENT, await retrieve(clientSecret)),
      retrieveSetupIntent: async (clientSecret) => shaped(SETUP, await retrieve(clientSecret)),
      async handleNextAction({ clientSecret }) {
        const kind = kindOf(clientSecret);
        const { intent, error } = await retrieve(clientSecret);
        if (error) return { error };
        insist(intent.status === "requires_action", "handleNextAction: the intent is not in the requires_action state.");
        return shaped(kind, await challenge(clientSecret));
      },
    };
  };
})();
