// `cargo xtask ui` runs this. All cases share one process, and so one browser.

import { after } from "node:test";
import { closeBrowser } from "./browser.js";
import "./cases/looks.js";
import "./cases/pages.js";
import "./cases/changes.js";
import "./cases/rules.js";
import "./cases/watching.js";
import "./cases/jobs.js";
import "./cases/extremes.js";

after(closeBrowser);
