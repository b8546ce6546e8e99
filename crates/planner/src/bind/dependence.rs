//! Functional dependencies: which columns have one value wherever certain others do.
//!
//! They decide what ONLY_FULL_GROUP_BY accepts, and nothing else.

use std::collections::{BTreeSet, HashMap, HashSet};

use porpoise_functions::ColumnId;

/// Dependencies that mention columns more often than this are worth condensing.
const MAX_MENTIONS: usize = 4096;
/// The most columns, and the most sets of them, that condensing starts from.
const MAX_DETERMINANTS: usize = 64;

#[derive(Clone, Default)]
pub struct Dependencies {
    rules: Vec<Rule>,
    /// The columns that conditions have shown not to be NULL.
    not_null: Vec<ColumnId>,
}

#[derive(Clone)]
struct Rule {
    from: Vec<ColumnId>,
    to: Vec<ColumnId>,
    /// The rule holds only if these are not NULL, since a unique key allows repeated NULLs.
    unless_null: Vec<ColumnId>,
    /// Whether it still holds when an outer join adds rows of NULLs.
    survives_padding: bool,
}

impl Dependencies {
    pub fn add(&mut self, from: Vec<ColumnId>, to: Vec<ColumnId>, survives_padding: bool) {
        self.rules.push(Rule {
            from,
            to,
            unless_null: Vec::new(),
            survives_padding,
        });
    }

    pub fn add_key(&mut self, key: Vec<ColumnId>, nullable: Vec<ColumnId>, row: Vec<ColumnId>) {
        self.rules.push(Rule {
            from: key,
            to: row,
            unless_null: nullable,
            survives_padding: true,
        });
    }

    pub fn add_equality(&mut self, a: ColumnId, b: ColumnId) {
        self.add(vec![a], vec![b], true);
        self.add(vec![b], vec![a], true);
    }

    pub fn add_not_null(&mut self, column: ColumnId) {
        self.not_null.push(column);
    }

    pub fn extend(&mut self, other: Dependencies) {
        self.rules.extend(other.rules);
        self.not_null.extend(other.not_null);
    }

    /// What remains true on the side of an outer join that is padded with NULLs.
    pub fn padded(mut self) -> Dependencies {
        self.rules.retain(|rule| rule.survives_padding);
        self
    }

    /// Keeps them small where only `visible` can be named, since each use of a common table
    /// expression copies them, and a chain of those would double them at every link.
    ///
    /// What remains is all that follows from a single visible column, or from a set of them that
    /// some rule starts from. Other combinations are lost, which can only refuse a query.
    pub fn condensed(mut self, visible: &[ColumnId]) -> Dependencies {
        if visible.len() > MAX_DETERMINANTS || self.columns_mut().count() <= MAX_MENTIONS {
            return self;
        }
        let is_visible = |id: &ColumnId| visible.contains(id);
        let sets = self.rules.iter().map(|rule| &rule.from);
        let sets: BTreeSet<_> = sets
            .filter(|from| from.len() > 1 && from.iter().all(is_visible))
            .collect();
        let sets = sets.into_iter().take(MAX_DETERMINANTS).cloned();
        let singles = visible.iter().map(|&id| vec![id]);

        let (mut condensed, padded) = (Dependencies::default(), self.clone().padded());
        for from in singles.chain(sets).chain([Vec::new()]) {
            for (source, survives_padding) in [(&self, false), (&padded, true)] {
                let mut to = Vec::from_iter(source.closure(from.iter().copied()));
                to.retain(|id| is_visible(id) && !from.contains(id));
                if !to.is_empty() {
                    condensed.add(from.clone(), to, survives_padding);
                }
            }
        }
        condensed
    }

    /// Every mention of a column.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut ColumnId> {
        let rules = self.rules.iter_mut();
        let lists = rules.flat_map(|rule| [&mut rule.from, &mut rule.to, &mut rule.unless_null]);
        lists.flatten().chain(&mut self.not_null)
    }

    /// The columns that `given` determine, themselves included.
    pub fn closure(&self, given: impl IntoIterator<Item = ColumnId>) -> HashSet<ColumnId> {
        let not_null: HashSet<_> = self.not_null.iter().collect();
        let holds = |rule: &&Rule| rule.unless_null.iter().all(|id| not_null.contains(id));
        let rules: Vec<&Rule> = self.rules.iter().filter(holds).collect();

        let mut found: Vec<ColumnId> = given.into_iter().collect();
        let mut missing: Vec<usize> = rules.iter().map(|rule| rule.from.len()).collect();
        let mut waiting: HashMap<ColumnId, Vec<usize>> = HashMap::new();
        for (index, rule) in rules.iter().enumerate() {
            if rule.from.is_empty() {
                found.extend(&rule.to);
            }
            for &id in &rule.from {
                waiting.entry(id).or_default().push(index);
            }
        }

        let mut known = HashSet::new();
        while let Some(id) = found.pop() {
            known.insert(id);
            for index in waiting.remove(&id).unwrap_or_default() {
                missing[index] -= 1;
                if missing[index] == 0 {
                    found.extend(&rules[index].to);
                }
            }
        }
        known
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const IDS: [ColumnId; 4] = [ColumnId(0), ColumnId(1), ColumnId(2), ColumnId(3)];

    #[test]
    fn a_nullable_key_counts_once_nulls_are_excluded() {
        let [key, value, other, _] = IDS;
        let mut dependencies = Dependencies::default();
        dependencies.add_key(vec![key], vec![key], vec![key, value]);
        dependencies.add_equality(other, key);
        assert_eq!(dependencies.closure([other]), [other, key].into());
        dependencies.add_not_null(key);
        assert_eq!(dependencies.closure([other]), [other, key, value].into());
    }

    #[test]
    fn condensing_keeps_what_passes_through_hidden_columns() {
        let [key, value, constant, other] = IDS;
        let hidden: Vec<ColumnId> = (4..4000).map(ColumnId).collect();
        let mut dependencies = Dependencies::default();
        for link in [&[key][..], &hidden, &[value]].concat().windows(2) {
            dependencies.add(vec![link[0]], vec![link[1]], true);
        }
        dependencies.add(vec![], vec![constant], false);
        let mut condensed = dependencies.condensed(&IDS);
        assert!(condensed.columns_mut().count() < 20);
        assert_eq!(condensed.closure([key]), [key, value, constant].into());
        assert_eq!(condensed.closure([other]), [other, constant].into());
        assert_eq!(condensed.padded().closure([key]), [key, value].into());
    }

    #[test]
    fn padding_undoes_a_constant() {
        let [constant, a, b, sum] = IDS;
        let mut dependencies = Dependencies::default();
        dependencies.add(vec![], vec![constant], false);
        dependencies.add(vec![constant, a], vec![b], true);
        dependencies.add(vec![a, b], vec![sum], true);
        assert_eq!(dependencies.closure([a]), IDS.into());
        assert_eq!(dependencies.padded().closure([a]), [a].into());
    }
}
