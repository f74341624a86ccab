// Every page, by its name in the hash. A page is drawn from `{ user, params, signal }`.

import { may } from "../core/session.js";
import { factsPage } from "./facts.js";
import { graphPage } from "./graph.js";
import { jobsPage } from "./jobs.js";
import { personaPage } from "./persona.js";
import { playgroundPage } from "./playground.js";
import { reviewPage } from "./review.js";
import { scenesPage } from "./scenes.js";
import { searchPage } from "./search.js";
import { turnsPage } from "./turns.js";
import { usersPage } from "./users.js";

const ofUser = (title, draw, layer) => ({ title, draw, layer, needsUser: () => true });

export const PAGES = {
  users: { title: "Users", draw: usersPage, needsUser: () => false },
  persona: ofUser("Persona", personaPage, "persona"),
  scenes: ofUser("Scenes", scenesPage, "scene"),
  facts: ofUser("Facts", factsPage, "fact"),
  turns: ofUser("Turns", turnsPage, "turn"),
  graph: ofUser("Graph", graphPage),
  search: ofUser("Search", searchPage),
  playground: ofUser("Playground", playgroundPage),
  review: ofUser("Review", reviewPage),
  jobs: { title: "Jobs", draw: jobsPage, needsUser: () => !may.seeTenant() },
};
