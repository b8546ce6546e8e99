//! A fresh database on a real MySQL, reached through `tools/ask_mysql.py`.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use libtest_mimic::Failed;
use porpoise_sqltest::answer::Answer;
use porpoise_sqltest::generator::Case;
use porpoise_sqltest::script;

use crate::mysql_faults::{FORMS, NEEDLESS_ERRORS, OTHER_PLANS};
use crate::reference::Reference;

pub struct Mysql {
    process: Child,
    records: BufReader<ChildStdout>,
}

impl Mysql {
    pub fn open(port: &str) -> Result<Mysql, Failed> {
        let mut process = Command::new("python3")
            .args(["-B", "-X", "utf8"])
            .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tools/ask_mysql.py"))
            .args(["--port", port])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let records = BufReader::new(process.stdout.take().ok_or("no pipe")?);
        Ok(Mysql { process, records })
    }
}

impl Reference for Mysql {
    fn ask(&mut self, sql: &str) -> Result<Answer, Failed> {
        writeln!(self.process.stdin.as_mut().ok_or("no pipe")?, "{sql}")?;
        let mut record = String::new();
        while !record.ends_with("\n\n") {
            if self.records.read_line(&mut record)? == 0 {
                return Err(format!("MySQL gave no answer to {sql}").into());
            }
        }
        Ok(script::parse(&record)?.remove(0).expected)
    }

    fn fault(
        &mut self,
        case: &Case,
        own: &Answer,
        other: &Answer,
    ) -> Result<Option<String>, Failed> {
        let Answer::Rows(_) = other else {
            return Ok(None);
        };
        for (name, switches) in OTHER_PLANS {
            self.ask(&format!("SET optimizer_switch = '{switches}'"))?;
            let second_opinion = self.answer(case)?;
            self.ask("SET optimizer_switch = DEFAULT")?;
            if second_opinion == *other {
                return Ok(Some(format!("agrees only {name}")));
            }
        }
        Ok(match own {
            Answer::Error { number, .. } if self.is_needless(*number) => {
                Some(format!("fails a valid query with {number}"))
            }
            _ => None,
        })
    }

    fn is_needless(&self, error: u16) -> bool {
        NEEDLESS_ERRORS.contains(&error)
    }

    fn fault_in(&self, report: &str) -> Option<String> {
        let shows = |signs: &[&str]| signs.iter().all(|sign| report.contains(sign));
        let (fault, _) = FORMS.iter().find(|(_, signs)| shows(signs))?;
        Some((*fault).into())
    }
}

impl Drop for Mysql {
    /// Waiting ends the tool's input, upon which it drops its database.
    fn drop(&mut self) {
        self.process.wait().ok();
    }
}
