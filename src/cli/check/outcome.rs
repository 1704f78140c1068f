//! What `check` found, as JSON and as a table of passes and failures.

use serde::Serialize;

use super::against;
use crate::cli::terminal;
use crate::engine::check::limits::Margin;
use crate::engine::check::rule::Verdict;
use crate::engine::report::Report;

/// The table lists this many of the places that differ. The JSON has all.
const LISTED_DIFFERENCES: usize = 8;

#[derive(Serialize)]
pub struct Checked {
    pub passed: bool,
    /// Of the channel with the least margin to the mask.
    worst_hz: Option<f64>,
    margin_db: Option<f64>,
    against: Option<against::Outcome>,
    mask: Vec<Margin>,
    expectations: Vec<Verdict>,
    #[serde(flatten)]
    pub report: Report,
}

/// A row of the table.
struct Line {
    passed: bool,
    check: String,
    finding: String,
}

impl Checked {
    pub fn new(
        report: Report,
        against: Option<against::Outcome>,
        mask: Vec<Margin>,
        expectations: Vec<Verdict>,
    ) -> Self {
        let worst = mask.iter().min_by(|a, b| a.margin_db.total_cmp(&b.margin_db));
        let (worst_hz, margin_db) = worst.map(|worst| (worst.worst_hz, worst.margin_db)).unzip();
        let checked = Self { passed: false, worst_hz, margin_db, against, mask, expectations, report };
        Self { passed: checked.lines().iter().all(|line| line.passed), ..checked }
    }

    pub fn text(&self) -> String {
        let row = |line: Line| [if line.passed { "pass" } else { "FAIL" }.into(), line.check, line.finding];
        terminal::table(&self.lines().into_iter().map(row).collect::<Vec<_>>())
    }

    fn lines(&self) -> Vec<Line> {
        let dropped = (self.report.dropped_samples > 0).then(|| Line {
            passed: false,
            check: "input".into(),
            finding: format!("{} samples were lost", self.report.dropped_samples),
        });
        let pictures = self.against.iter().flat_map(|against| self.picture_lines(against));
        let masks = self.mask.iter().map(|margin| self.mask_line(margin));
        let rules = self.expectations.iter().map(|verdict| self.rule_line(verdict));
        dropped.into_iter().chain(pictures).chain(masks).chain(rules).collect()
    }

    fn picture_lines(&self, against: &against::Outcome) -> Vec<Line> {
        let line = |passed: bool, finding: String| Line { passed, check: against.golden.clone(), finding };
        if against.differences.is_empty() {
            return vec![line(true, if against.updated { "written" } else { "no difference" }.into())];
        }
        let listed = against.differences.iter().take(LISTED_DIFFERENCES);
        let more = against.differences.len().saturating_sub(LISTED_DIFFERENCES);
        let findings =
            listed.map(|difference| self.on_channel(Some(difference.channel), difference.to_string()));
        findings
            .chain((more > 0).then(|| format!("and {more} more")))
            .map(|finding| line(false, finding))
            .collect()
    }

    fn mask_line(&self, margin: &Margin) -> Line {
        let finding = format!("{margin} ({:.2} dBFS against {:.2})", margin.level_dbfs, margin.limit_dbfs);
        Line {
            passed: margin.passes(),
            check: "mask".into(),
            finding: self.on_channel(Some(margin.channel), finding),
        }
    }

    fn rule_line(&self, verdict: &Verdict) -> Line {
        let finding = match (verdict.value, &verdict.unmeasured) {
            (Some(value), _) => format!("{}", (value * 1e3).round() / 1e3),
            (None, Some(why)) => format!("not measured: {why}"),
            (None, None) => "there are none".into(),
        };
        Line {
            passed: verdict.passed,
            check: verdict.rule.to_string(),
            finding: self.on_channel(verdict.channel, finding),
        }
    }

    fn on_channel(&self, channel: Option<usize>, finding: String) -> String {
        match channel.filter(|_| self.report.channels.len() > 1) {
            Some(channel) => format!("channel {channel}: {finding}"),
            None => finding,
        }
    }
}
