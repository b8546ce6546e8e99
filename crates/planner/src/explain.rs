//! A physical plan as text.

use std::collections::{BTreeSet, HashMap};

use porpoise_exec::Profile;
use porpoise_exec::exchange::{Reach, Receive};
use porpoise_exec::plan::{
    HashJoin, JoinFilterId, JoinKind, Node, Op, PhysicalPlan, Scan, Shortlist, Side, SortKey, Test,
};
use porpoise_exec::spill::SpillStats;
use porpoise_functions::aggregate::AggregateCall;
use porpoise_functions::declare::Stability;
use porpoise_functions::window::Window;
use porpoise_functions::{ColumnId, ColumnTable, Expr};

/// The operator tree, with what each operator did if there is a profile.
pub fn explain(plan: &PhysicalPlan, profile: Option<&Profile>) -> String {
    let mut explainer = Explainer::new(&plan.columns, &plan.shared, profile);
    explainer.node(&plan.root, 0, "");
    explainer.text
}

pub(crate) struct Explainer<'a> {
    columns: &'a ColumnTable,
    shared: &'a [Option<Node>],
    profile: Option<&'a Profile>,
    /// What is said before some nodes, by their ids.
    pub roles: HashMap<usize, &'static str>,
    /// The build keys of the joins met so far.
    keys: HashMap<JoinFilterId, String>,
    /// The shared bodies that have been written out.
    shown: BTreeSet<usize>,
    pub text: String,
}

impl<'a> Explainer<'a> {
    pub fn new(
        columns: &'a ColumnTable,
        shared: &'a [Option<Node>],
        profile: Option<&'a Profile>,
    ) -> Explainer<'a> {
        Explainer {
            columns,
            shared,
            profile,
            roles: HashMap::new(),
            keys: HashMap::new(),
            shown: BTreeSet::new(),
            text: String::new(),
        }
    }

    pub fn node(&mut self, node: &'a Node, depth: usize, role: &str) {
        let phase = self.roles.get(&node.id).unwrap_or(&"");
        let indent = "    ".repeat(depth);
        let manner = match node.stability() {
            Stability::Interleaved => " (on one thread, a row at a time)",
            Stability::Sequential => " (on one thread)",
            _ => "",
        };
        self.text += &format!(
            "{indent}-> {role}{phase}{}{manner}  {}\n",
            self.title(node),
            self.figures(node)
        );
        match &node.op {
            Op::Scan(scan) => {
                for detail in self.scan_details(scan) {
                    self.text += &format!("{indent}     {detail}\n");
                }
            }
            Op::Fetch {
                source, columns, ..
            } => {
                self.text += &format!("{indent}     sends: {}\n", source.request.text(columns));
                for kept in &source.kept {
                    self.text += &format!("{indent}     keeps: {kept}\n");
                }
            }
            Op::HashJoin(join) => {
                for &key in &join.filtered_keys {
                    let built = self.expr(&join.keys[key].sides[join.build.index()]);
                    self.keys.insert(JoinFilterId { join: node.id, key }, built);
                }
                self.node(
                    &node.inputs[join.build.other().index()],
                    depth + 1,
                    "Probe: ",
                );
                self.node(&node.inputs[join.build.index()], depth + 1, "Build: ");
            }
            Op::KeyFilter(filter) => {
                self.keys.insert(filter.id, self.name(filter.column));
                self.node(&node.inputs[0], depth + 1, "");
            }
            Op::Shared { body, .. } if self.shown.insert(*body) => {
                self.shared[*body]
                    .iter()
                    .for_each(|body| self.node(body, depth + 1, ""));
            }
            _ => node
                .inputs
                .iter()
                .for_each(|input| self.node(input, depth + 1, "")),
        }
    }

    fn title(&self, node: &Node) -> String {
        match &node.op {
            Op::Scan(scan) if scan.alias == scan.source.name() => format!("Scan {}", scan.alias),
            Op::Scan(scan) => format!("Scan {} as {}", scan.source.name(), scan.alias),
            Op::Fetch { source, alias, .. } => format!("Fetch {} as {alias}", source.name),
            Op::Values(_) => "Values".to_owned(),
            Op::Shared { body, .. } => format!("Shared result {}", body + 1),
            Op::Selection(condition) => format!("Selection: {}", self.expr(condition)),
            Op::Projection(exprs) => format!("Projection: {}", list(exprs, |it| self.expr(it))),
            Op::HashJoin(join) => self.join_title(join),
            Op::HashAggregate {
                keys,
                aggregates,
                is_early,
            } => {
                let name = if *is_early {
                    "Early aggregate"
                } else {
                    "Hash aggregate"
                };
                let by = if keys.is_empty() { "" } else { " by " };
                let title = format!("{name}{by}{}", list(keys, |key| self.expr(key)));
                match &aggregates[..] {
                    [] => title,
                    _ => format!("{title}: {}", list(aggregates, |call| self.aggregate(call))),
                }
            }
            Op::Sort { keys, .. } if keys.is_empty() => "Keep all rows".to_owned(),
            Op::Sort { keys, limit } => {
                let name = limit.map_or("Sort".to_owned(), |limit| format!("Top {limit}"));
                format!("{name}: {}", list(keys, |key| self.sort_key(key)))
            }
            Op::Limit { offset, count, per } => {
                let each = if per.is_empty() { "" } else { " for each " };
                format!(
                    "Limit {count} offset {offset}{each}{}",
                    list(per, |&id| self.name(id))
                )
            }
            Op::Receive(Receive { stage, reach, .. }) => match reach {
                Reach::All => format!("Receive all of stage {}", stage + 1),
                Reach::Own => format!("Receive one task's rows of stage {}", stage + 1),
                Reach::Partition => format!("Receive a partition of stage {}", stage + 1),
            },
            Op::KeyFilter(it) => {
                format!("Filter for a later join, from stage {}", it.keys.stage + 1)
            }
            Op::Quantiles(parts) => format!("Cut into {parts} ranges"),
            Op::Union(_) => "Union all".to_owned(),
            Op::Window(window) => self.window_title(window),
            Op::Shortlist(shortlist) => self.shortlist_title(shortlist),
            Op::Unnest(document, _) => format!("JSON table of {}", self.expr(document)),
            Op::Recursive(..) => "Recursion: a start, and a step that repeats".to_owned(),
            Op::Recurrence(recurrence) if recurrence.all => "All rounds so far".to_owned(),
            Op::Recurrence(_) => "The latest round".to_owned(),
        }
    }

    fn window_title(&self, window: &Window) -> String {
        let mut title = "Window".to_owned();
        if !window.partition.is_empty() {
            title += &format!(
                " for each {}",
                list(&window.partition, |key| self.expr(key))
            );
        }
        if !window.order.is_empty() {
            let key = |(key, descends): &(Expr, bool)| {
                self.expr(key) + if *descends { " desc" } else { "" }
            };
            title += &format!(" by {}", list(&window.order, key));
        }
        format!("{title}: {}", list(&window.calls, |(id, _)| self.name(*id)))
    }

    fn shortlist_title(&self, it: &Shortlist) -> String {
        let each = if it.partition.is_empty() {
            ""
        } else {
            " for each "
        };
        format!(
            "Shortlist {}{each}{} by {}{}",
            it.places,
            list(&it.partition, |key| self.expr(key)),
            self.expr(&it.key),
            if it.descends { " desc" } else { "" }
        )
    }

    fn join_title(&self, join: &HashJoin) -> String {
        let kind = match join.kind {
            JoinKind::Inner => "inner",
            JoinKind::Left => "outer",
            JoinKind::Mark(_) => "mark",
            JoinKind::Semi => "semi",
            JoinKind::Anti => "anti",
        };
        let mut title = format!("Hash {kind} join");
        if join.kind != JoinKind::Inner && join.build == Side::Left {
            title += ", keeping the build side";
        }
        if matches!(join.test, Test::NullAwareKey) {
            title += ", null-aware";
        }
        let keys = join.keys.iter().map(|key| {
            let operator = if key.null_safe { "<=>" } else { "=" };
            format!(
                "{} {operator} {}",
                self.expr(&key.sides[0]),
                self.expr(&key.sides[1])
            )
        });
        let mut parts: Vec<String> = keys.collect();
        parts.extend(join.residual.iter().map(|residual| self.expr(residual)));
        if let Test::Pairs(test) = &join.test {
            parts.push(format!("testing {}", self.expr(test)));
        }
        if parts.is_empty() {
            title
        } else {
            format!("{title}: {}", parts.join(", "))
        }
    }

    fn scan_details(&self, scan: &Scan) -> Vec<String> {
        let fields = scan.source.fields();
        let columns = list(&scan.columns, |&(_, field)| fields[field].name.clone());
        let mut details = vec![format!(
            "columns: {}",
            if columns.is_empty() { "none" } else { &columns }
        )];
        details.extend(
            scan.filters
                .iter()
                .map(|filter| format!("filter: {}", self.expr(filter))),
        );
        details.extend(scan.source.detail());
        for (column, id) in &scan.join_filters {
            if let Some(key) = self.keys.get(id) {
                details.push(format!("join filter: {} in {key}", self.name(*column)));
            }
        }
        if let Some((column, _)) = scan.threshold {
            details.push(format!("top-N threshold: {}", self.name(column)));
        }
        details
    }

    fn figures(&self, node: &Node) -> String {
        let estimate = format!("(estimated rows={:.0})", node.estimated_rows);
        match self.profile.map(|profile| profile.0[node.id]) {
            None => estimate,
            Some(None) => format!("{estimate} (never run)"),
            Some(Some(actual)) => format!(
                "{estimate} (rows={} time={:.2}ms serial={:.2}ms locks={} locked={:.2}ms \
                 memory={}KiB{})",
                actual.rows,
                actual.time.as_secs_f64() * 1e3,
                actual.serial_time.as_secs_f64() * 1e3,
                actual.locks.count,
                actual.locks.time.as_secs_f64() * 1e3,
                actual.peak_bytes.div_ceil(1024),
                spilled(actual.spilled),
            ),
        }
    }

    fn aggregate(&self, call: &AggregateCall) -> String {
        let distinct = if call.distinct { "distinct " } else { "" };
        let star = if call.args.is_empty() { "*" } else { "" };
        format!(
            "{}({distinct}{star}{})",
            call.function.name,
            list(&call.args, |it| self.expr(it))
        )
    }

    pub fn sort_key(&self, key: &SortKey) -> String {
        let collation = key.collation.map(|it| format!(" collate {}", it.name()));
        self.name(key.column)
            + &collation.unwrap_or_default()
            + if key.descending { " desc" } else { "" }
    }

    fn expr(&self, expr: &Expr) -> String {
        expr.describe(&|id| self.name(id))
    }

    pub fn name(&self, id: ColumnId) -> String {
        self.columns.name(id).to_owned()
    }
}

fn spilled(SpillStats { bytes, rows, runs }: SpillStats) -> String {
    match bytes {
        0 => String::new(),
        _ => format!(
            " spilled={}KiB spilled_rows={rows} runs={runs}",
            bytes.div_ceil(1024)
        ),
    }
}

pub(crate) fn list<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}
