use std::path::{Path, PathBuf};

use throughline_base::Origin;
use throughline_engine::judge::Judge;
use throughline_engine::learn::Material;
use throughline_engine::rulebook::{Draft, Editor};
use throughline_engine::session::{Prompt, Query, Session};
use throughline_engine::{learn, session};

use crate::error::attempt;
use crate::{Result, Throughline};

/// A quotation of the user, or a line of an instruction file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// The id that `throughline rule` takes.
    pub id: String,
    /// The words, with secrets redacted.
    pub text: String,
    /// Whether it is known to be a rule. Only a firm rule can block an action.
    pub firm: bool,
}

/// What [`Throughline::learn`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Learned {
    /// How many firm rules are new.
    pub firm: usize,
    /// How many tentative rules are new.
    pub tentative: usize,
}

/// What the agent is about to work on. A string converts to one.
#[derive(Clone, Debug)]
pub struct Task(Query);

impl Task {
    /// A task in the user's words.
    pub fn new(text: impl Into<String>) -> Self {
        Self(Query { task: text.into(), ..Query::default() })
    }

    /// Adds a file or folder that the task concerns, which brings in the rules of that path.
    #[must_use]
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.0.paths.push(path.into());
        self
    }

    /// Sets the most tokens that the brief may take, in place of the settings' 600.
    #[must_use]
    pub fn budget(mut self, tokens: usize) -> Self {
        self.0.budget = Some(tokens);
        self
    }
}

impl From<&str> for Task {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

/// The rules for a task.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Brief {
    /// The text to put before the user's prompt. It is empty when no rule bears on the task.
    pub text: String,
    /// The rules in the text, best first.
    pub rules: Vec<Rule>,
}

impl Throughline {
    /// Learns from a host's transcript, a chat log, an instruction file, or a folder of them.
    /// Learning twice changes nothing, and neither does input with a fault in it.
    ///
    /// ```
    /// # let project = tempfile::tempdir()?;
    /// # let throughline = throughline_lib::Throughline::in_memory(&project)?;
    /// let log = r#"{"role": "user", "content": "remember: never force-push"}"#;
    /// std::fs::write(project.path().join("chat.jsonl"), log)?;
    /// assert_eq!(throughline.learn("chat.jsonl")?.firm, 1);
    /// assert_eq!(throughline.learn("chat.jsonl")?.firm, 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn learn(&self, path: impl AsRef<Path>) -> Result<Learned> {
        let material = vec![Material::Path(self.folder.join(path))];
        let learned = attempt(|| learn::learn(&self.project, material, &mut |_, _| {}))?;
        Ok(Learned { firm: learned.firm, tentative: learned.tentative })
    }

    /// Learns from what a person has just typed. It may state, replace or withdraw a rule of the
    /// whole project, so never pass it tool output or a prompt that a script wrote.
    ///
    /// ```
    /// # let project = tempfile::tempdir()?;
    /// # let throughline = throughline_lib::Throughline::in_memory(&project)?;
    /// throughline.learn_prompt("Always use npm.")?;
    /// throughline.learn_prompt("Use pnpm from now on.")?;
    /// let rules = throughline.recall("install the packages")?.rules;
    /// assert!(rules.len() == 1 && rules[0].text.contains("pnpm"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn learn_prompt(&self, text: &str) -> Result<()> {
        let prompt = Prompt { id: None, origin: Origin::Typed, text };
        attempt(|| Session::new(&self.project, &self.session).hear(&prompt))
    }

    /// Has your model settle what is a rule in the prompts that no judge has read yet. `ask` takes a
    /// prompt and gives the model's answer, once for each batch, within `judge.daily_tokens`.
    ///
    /// It returns a line for each change, to be shown to the user.
    ///
    /// ```
    /// # let project = tempfile::tempdir()?;
    /// # let throughline = throughline_lib::Throughline::in_memory(&project)?;
    /// throughline.learn_prompt("An issue is five stories.")?;
    /// let answer = r#"{"remember": [{"quote": "An issue is five stories."}]}"#;
    /// let changes = throughline.judge(|_prompt| Ok::<_, std::io::Error>(answer.to_owned()))?;
    /// assert_eq!(changes.len(), 1);
    /// assert!(throughline.recall("write the next issue")?.rules[0].firm);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn judge<E: Into<Box<dyn std::error::Error + Send + Sync>>>(
        &self,
        mut ask: impl FnMut(&str) -> std::result::Result<String, E>,
    ) -> Result<Vec<String>> {
        let mut ask =
            |prompt: &str| ask(prompt).map_err(|error| anyhow::Error::from_boxed(error.into()));
        let judged = attempt(|| Judge::new(&self.project).read_all_through(&mut ask))?;
        Ok(judged.notices.iter().map(ToString::to_string).collect())
    }

    /// Makes a firm rule of the project, as `throughline rule add` does.
    pub fn add_rule(&self, text: &str) -> Result<Rule> {
        let rule = attempt(|| {
            Editor::new(&self.project).add(Draft { text: text.to_owned(), ..Draft::default() })
        })?
        .rule;
        Ok(Rule { id: rule.id.to_string(), firm: rule.firm.is_some(), text: rule.text })
    }

    /// The rules that bear on a task and still hold.
    ///
    /// ```
    /// use throughline_lib::Task;
    ///
    /// # let project = tempfile::tempdir()?;
    /// # let throughline = throughline_lib::Throughline::in_memory(&project)?;
    /// let rule = throughline.add_rule("Under billing/, always keep amounts in cents.")?;
    /// let task = Task::new("fix the rounding").budget(300);
    /// assert_eq!(throughline.recall(task.clone().path("billing/tax.rs"))?.rules, [rule]);
    /// assert_eq!(throughline.recall(task.path("web/chart.ts"))?.text, "");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn recall(&self, task: impl Into<Task>) -> Result<Brief> {
        let Task(query) = task.into();
        let paths = query.paths.iter().map(|path| self.folder.join(path)).collect();
        let query = Query { paths, session: Some(self.session.clone()), ..query };
        let recalled = attempt(|| session::recall(&self.project, &query))?;
        let rules = recalled.rules.into_iter().map(|recalled| recalled.rule);
        let rules =
            rules.map(|rule| Rule { id: rule.id.to_string(), text: rule.text, firm: rule.firm });
        Ok(Brief { text: recalled.text, rules: rules.collect() })
    }
}
