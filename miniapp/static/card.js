// Stripe's Payment Element. The card goes from here to Stripe, and never to our server.

import * as telegram from "./telegram.js";

export class CardForm {
  #stripe = connect(document.body.dataset);
  #elements = null;
  #shown = null;

  constructor(place, onFailure) {
    this.place = place;
    this.onFailure = onFailure;
    telegram.onThemeChange(() => this.#elements?.update({ appearance: appearance() }));
  }

  /** What has been typed survives, unless the form is now for something else. */
  show(options) {
    if (this.#shown === JSON.stringify(options)) return;
    this.#shown = JSON.stringify(options);
    this.#elements?.getElement("payment").destroy();
    this.#elements = this.#stripe.elements({ ...options, appearance: appearance() });
    const element = this.#elements.create("payment");
    element.on("loaderror", this.onFailure);
    element.mount(this.place);
  }

  /** The form points out its own mistakes. */
  async isComplete() {
    return !(await this.#elements.submit()).error;
  }

  /** Do what the server asked for, 3-D Secure included, and give Stripe's error if there is one. */
  async confirm({ kind, secret, card_id }) {
    const confirmParams = { return_url: location.href.split("#")[0], ...(card_id && { payment_method: card_id }) };
    const request = { clientSecret: secret, confirmParams, redirect: "if_required" };
    if (!card_id) request.elements = this.#elements;
    const calls = {
      pay: () => this.#stripe.confirmPayment(request),
      save: () => this.#stripe.confirmSetup(request),
      authenticate: () => this.#stripe.handleNextAction({ clientSecret: secret }),
    };
    return (await calls[kind]()).error;
  }
}

function connect({ stripeKey, stripeAccount }) {
  return window.Stripe(stripeKey, { locale: document.documentElement.lang, ...(stripeAccount && { stripeAccount }) });
}

function appearance() {
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
  return {
    theme: telegram.isDark() ? "night" : "stripe",
    variables: {
      colorPrimary: colour("--accent"),
      colorBackground: colour(telegram.isDark() ? "--panel" : "--background"),
      colorText: colour("--text"),
      colorDanger: colour("--danger"),
      borderRadius: "10px",
    },
  };
}
