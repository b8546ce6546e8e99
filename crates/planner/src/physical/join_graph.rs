//! The relations of a tree of inner joins, and how its conditions link them.

use std::collections::HashMap;

use porpoise_functions::{ColumnId, Expr};
use porpoise_types::{Result, Settings};

use super::estimate::{Estimate, Estimator, selectivity};
use super::lower::Lowered;

/// A bit for each relation.
pub type RelationSet = u64;

pub struct JoinGraph {
    estimates: Vec<Estimate>,
    /// Expressions that must all be equal. Any two can be a key, whether or not the query
    /// equates those two directly.
    classes: Vec<Vec<Member>>,
    others: Vec<Condition>,
    /// For each relation, the relations that share a class with it.
    neighbours: Vec<RelationSet>,
    composite_keys: Vec<CompositeKey>,
}

struct Member {
    expr: Expr,
    relation: usize,
    domain: f64,
}

struct Condition {
    expr: Expr,
    relations: RelationSet,
    selectivity: f64,
}

/// Two relations that share several classes. Taking those as independent would give far too few
/// rows, since the combinations of a key cannot outnumber the rows that hold them.
struct CompositeKey {
    earlier: usize,
    later: usize,
    correction: f64,
}

impl JoinGraph {
    pub fn new(
        relations: &[Lowered],
        conditions: Vec<Expr>,
        estimator: &Estimator<'_>,
    ) -> JoinGraph {
        let mut owners: HashMap<ColumnId, usize> = HashMap::new();
        for (index, relation) in relations.iter().enumerate() {
            owners.extend(relation.node.output.iter().map(|&id| (id, index)));
        }
        let read_by = |expr: &Expr| -> RelationSet {
            expr.columns()
                .iter()
                .filter_map(|id| owners.get(id))
                .fold(0, |set, at| set | 1 << at)
        };
        let member = |expr: &Expr| {
            let relation = read_by(expr).trailing_zeros() as usize;
            let domain = estimator.domain(expr, relations[relation].estimate);
            Member {
                expr: expr.clone(),
                relation,
                domain,
            }
        };

        let mut graph = JoinGraph {
            estimates: relations.iter().map(|relation| relation.estimate).collect(),
            classes: Vec::new(),
            others: Vec::new(),
            neighbours: vec![0; relations.len()],
            composite_keys: Vec::new(),
        };
        for expr in conditions {
            let relations = read_by(&expr).max(1);
            let mut selectivity = selectivity(std::slice::from_ref(&expr));
            if let Some((name @ ("=" | "<=>"), [first, second])) = expr.as_call()
                && relations.count_ones() == 2
                && [first, second]
                    .iter()
                    .all(|side| read_by(side).is_power_of_two())
            {
                let members = [member(first), member(second)];
                selectivity = 1.0 / members[0].domain.min(members[1].domain);
                if name == "=" && graph.equate(members) {
                    continue;
                }
            }
            graph.others.push(Condition {
                expr,
                relations,
                selectivity,
            });
        }
        graph.link();
        graph
    }

    /// Puts two expressions in one class. A class has at most one member from each relation, so
    /// that joins alone enforce it; if that would not hold, this does nothing and says so.
    fn equate(&mut self, members: [Member; 2]) -> bool {
        let [first, second] = members.map(|member| {
            let holds = |class: &Vec<Member>| class.iter().any(|other| other.expr == member.expr);
            self.classes.iter().position(holds).unwrap_or_else(|| {
                self.classes.push(vec![member]);
                self.classes.len() - 1
            })
        });
        let disjoint =
            relations_of(&self.classes[first]) & relations_of(&self.classes[second]) == 0;
        if disjoint {
            let merged = std::mem::take(&mut self.classes[second]);
            self.classes[first].extend(merged);
        }
        disjoint || first == second
    }

    fn link(&mut self) {
        self.classes.retain(|class| class.len() > 1);
        let pairs = self
            .others
            .iter()
            .map(|it| it.relations)
            .filter(|set| set.count_ones() == 2);
        for set in self
            .classes
            .iter()
            .map(|class| relations_of(class))
            .chain(pairs)
        {
            members_of(set).for_each(|relation| self.neighbours[relation] |= set);
        }
        for later in 0..self.len() {
            for earlier in 0..later {
                let pair = 1 << earlier | 1 << later;
                let shared = self
                    .classes
                    .iter()
                    .filter(|class| relations_of(class) & pair == pair);
                let domains: Vec<f64> = shared.map(|class| domain_within(class, pair)).collect();
                let rows = self.estimates[earlier]
                    .unfiltered
                    .min(self.estimates[later].unfiltered);
                let correction = domains.iter().product::<f64>() / rows.max(1.0);
                if correction > 1.0 {
                    self.composite_keys.push(CompositeKey {
                        earlier,
                        later,
                        correction,
                    });
                }
            }
        }
    }

    pub fn len(&self) -> usize {
        self.estimates.len()
    }

    /// Whether a condition links the two sets.
    pub fn connects(&self, left: RelationSet, right: RelationSet) -> bool {
        members_of(left).any(|relation| self.neighbours[relation] & right != 0)
    }

    /// The rows of the join of `set`, in whatever order. Each key is taken to be drawn from the
    /// smallest of its members' domains, as a foreign key is.
    pub fn rows(&self, set: RelationSet) -> f64 {
        // In logarithms, since the product over many large tables would overflow.
        let mut rows: f64 = members_of(set)
            .map(|at| self.estimates[at].rows.max(1.0).ln())
            .sum();
        for class in &self.classes {
            let joins = (relations_of(class) & set).count_ones().saturating_sub(1);
            if joins > 0 {
                rows -= f64::from(joins) * domain_within(class, set).ln();
            }
        }
        for later in members_of(set) {
            let keys = self.composite_keys.iter().filter(|key| key.later == later);
            let keys = keys.filter(|key| set >> key.earlier & 1 == 1);
            rows += keys.map(|key| key.correction).fold(1.0, f64::max).ln();
        }
        let applied = self
            .others
            .iter()
            .filter(|other| other.relations & !set == 0);
        rows += applied.map(|other| other.selectivity.ln()).sum::<f64>();
        rows.exp().clamp(1.0, 1e100)
    }

    /// The conditions on a single relation.
    pub fn conditions_within(&self, relation: RelationSet) -> Vec<Expr> {
        let own = self
            .others
            .iter()
            .filter(|other| other.relations == relation);
        own.map(|other| other.expr.clone()).collect()
    }

    /// The conditions that come due when `left` is joined with `right`.
    pub fn conditions_between(
        &self,
        left: RelationSet,
        right: RelationSet,
        settings: &Settings,
    ) -> Result<Vec<Expr>> {
        let mut conditions = Vec::new();
        for class in &self.classes {
            // Within a side all members are equal already, so one from each will do.
            let pick = |set: RelationSet| class.iter().find(|it| set >> it.relation & 1 == 1);
            if let (Some(first), Some(second)) = (pick(left), pick(right)) {
                let args = vec![first.expr.clone(), second.expr.clone()];
                conditions.push(Expr::call("=", args, settings)?);
            }
        }
        let due = self.others.iter().filter(|Condition { relations, .. }| {
            relations & !(left | right) == 0 && relations & left != 0 && relations & right != 0
        });
        conditions.extend(due.map(|other| other.expr.clone()));
        Ok(conditions)
    }
}

fn relations_of(class: &[Member]) -> RelationSet {
    class
        .iter()
        .fold(0, |set, member| set | 1 << member.relation)
}

fn domain_within(class: &[Member], set: RelationSet) -> f64 {
    let members = class
        .iter()
        .filter(|member| set >> member.relation & 1 == 1);
    members
        .map(|member| member.domain)
        .fold(f64::INFINITY, f64::min)
}

fn members_of(set: RelationSet) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests
        .take_while(|&rest| rest != 0)
        .map(|rest| rest.trailing_zeros() as usize)
}
