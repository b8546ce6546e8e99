//! Functional dependencies: which columns have one value wherever certain others do.
//!
//! They decide what ONLY_FULL_GROUP_BY accepts, and nothing else.

use std::collections::{HashMap, HashSet};

use porpoise_functions::ColumnId;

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
