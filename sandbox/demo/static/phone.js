// One person's Telegram client, open at their chat with the bot.

import { button, byId, node, whenChanged } from "./dom.js";
import { History } from "./history.js";
import { Mail } from "./mail.js";
import { openMiniApp } from "./miniapp.js";
import { choose, chooseChat, toast } from "./popups.js";
import { act } from "./server.js";
import { MyStars, payInStars } from "./stars.js";
import { markUnread } from "./tabs.js";

const OUTCOMES = {
  requested: "Request to join sent.",
  joined: "You joined.",
  already_in: "You are already in that chat.",
  invalid: "This link has expired.",
  added: "The bot is now an admin there.",
  other: "There is no such account in the demo.",
};

export class Phone {
  #pages = null;

  constructor(who) {
    this.who = who;
    this.element = byId(who);
    this.element.append(byId("phone").content.cloneNode(true));
    this.history = new History(this.#part(".history"), {
      onTap: (target) => this.open(target),
      onPress: (key, message) => this.#try(this.#press(key, message)),
      onNews: () => markUnread(who),
    });
    if (who === "buyer") {
      this.myStars = new MyStars(this.element, (action, body) => this.#try(this.#act(action, body)));
      this.mail = new Mail(this.element, (target) => this.open(target));
    }
    this.#introduce(this.element.dataset.name);
    this.#listen();
  }

  open(target) {
    return this.#try(this.#tap(target));
  }

  draw({ messages, commands, keyboard, offerLink, stars, mail, blocked = false }, pages) {
    this.#pages = pages;
    this.#drawKeyboard(keyboard); // First, since it takes room from the history that is then scrolled.
    this.history.draw(messages, offerLink);
    this.myStars?.draw(stars);
    this.mail?.draw(mail);
    this.#drawMenu(commands);
    this.#part(".composer").hidden = blocked;
    this.#part(".unblock").hidden = !blocked;
  }

  #introduce(name) {
    this.#part(".avatar").textContent = name[0];
    this.#part("h2").textContent = `${name}, the ${this.who}`;
  }

  #listen() {
    const input = this.#part("input");
    this.#part(".menu-button").onclick = () => this.#showMenu(this.#part(".menu").hidden);
    this.#part(".unblock").onclick = () => this.#try(act("block", { blocked: false }));
    const picker = this.#part("[type=file]");
    this.#part(".attach").onclick = () => picker.click();
    picker.onchange = () => this.#try(this.#sendPhoto(picker.files[0]).finally(() => (picker.value = "")));
    this.#part(".composer").onsubmit = (event) => {
      event.preventDefault();
      if (input.value.trim()) this.#try(this.#send(input.value));
      input.value = "";
    };
  }

  #drawMenu = whenChanged((commands) => {
    const item = ([command, description]) => {
      const onclick = () => this.#try(this.#send(`/${command}`));
      return node("button", { onclick }, description, node("small", {}, `/${command}`));
    };
    this.#part(".menu").replaceChildren(...commands.map(item));
  });

  #drawKeyboard = whenChanged((rows) => {
    const key = ({ text, chats }) => button(text, () => this.#try(chats ? this.#pick(chats) : this.#send(text)));
    this.#part(".keyboard").replaceChildren(...rows.map((row) => node("div", { className: "keys" }, ...row.map(key))));
  });

  #showMenu(open) {
    this.#part(".menu").hidden = !open;
    this.#part(".menu-button").ariaExpanded = String(open);
  }

  #send(text) {
    this.#showMenu(false);
    return this.#act("send", { text });
  }

  async #sendPhoto(file) {
    const reader = new FileReader();
    reader.readAsDataURL(file);
    await new Promise((resolve) => (reader.onloadend = resolve));
    await this.#act("photo", { content: reader.result.split(",")[1] ?? "" });
  }

  async #pick(chats) {
    const chat = await chooseChat(this.element, chats);
    if (chat) await this.#act("pick", { chat });
  }

  async #press({ url, web_app, copy_text, callback_data }, message) {
    if (url) return this.#tap(url);
    if (web_app) return this.#launch(web_app.url);
    if (copy_text) return this.#copy(copy_text.text);
    const { answer, alert } = await this.#act("press", { message, data: callback_data });
    if (answer && alert) await choose(this.element, answer, [["OK", null]]);
    else if (answer) toast(this.element, answer);
  }

  async #tap(target) {
    if (target.startsWith("/")) await this.#send(target);
    else if (/^(https?:\/\/)?t\.me\//.test(target)) await this.#follow(target.replace(/^(https?:\/\/)?/, "https://"));
    else if (target.startsWith(`${this.#pages}/`)) window.open(target, "_blank", "noopener");
    else toast(this.element, "That link leads out of the demo.");
  }

  async #follow(url, chat) {
    const { outcome, chats } = await this.#act("follow", { url, chat });
    if (outcome === "invoice") await payInStars(this.element, url, (action, body) => this.#act(action, body));
    if (outcome in OUTCOMES) toast(this.element, OUTCOMES[outcome]);
    const chosen = chats && (await chooseChat(this.element, chats));
    if (chosen) await this.#follow(url, chosen);
  }

  async #copy(text) {
    await navigator.clipboard.writeText(text);
    toast(this.element, "Copied.");
  }

  async #launch(page) {
    const { url } = await this.#act("launch", { url: page, dark: matchMedia("(prefers-color-scheme: dark)").matches });
    openMiniApp(this.element, url, {
      onLink: (target) => this.open(target),
      onAskToMessage: () => this.#try(this.#askToMessage()),
    });
  }

  async #askToMessage() {
    const allowed = await choose(this.element, "Allow Doorkeep to message you?", [["Allow", true], ["Cancel", false]]);
    if (allowed) await this.#act("allow-messages");
    return allowed;
  }

  #act(action, body) {
    return act(action, { who: this.who, ...body });
  }

  #try(doing) {
    return doing.catch((error) => toast(this.element, error.message));
  }

  #part(selector) {
    return this.element.querySelector(selector);
  }
}
