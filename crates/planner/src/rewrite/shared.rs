//! Putting a common table expression in place when it is used once, so filters can reach it.

use porpoise_functions::ColumnTable;

use crate::logical::{Plan, Query};

pub fn inline_single_uses(query: &mut Query) {
    let mut uses = vec![0; query.shared.len()];
    count_uses(&query.root, &query.shared, &mut uses);
    inline(&mut query.root, &mut query.shared, &uses, &query.columns);
    for body in 0..uses.len() {
        if uses[body] != 1 {
            let mut plan = query.shared[body].take();
            if uses[body] > 1 {
                inline(&mut plan, &mut query.shared, &uses, &query.columns);
                query.shared[body] = plan;
            }
        }
    }
}

fn count_uses(plan: &Plan, bodies: &[Plan], uses: &mut [usize]) {
    plan.walk(&mut |node| {
        if let Plan::Shared { body, .. } = *node {
            uses[body] += 1;
            if uses[body] == 1 {
                count_uses(&bodies[body], bodies, uses);
            }
        }
    });
}

fn inline(plan: &mut Plan, bodies: &mut [Plan], uses: &[usize], table: &ColumnTable) {
    plan.walk_mut(&mut |node| {
        if let Plan::Shared { body, columns } = node
            && uses[*body] == 1
        {
            let mut body = bodies[*body].take();
            inline(&mut body, bodies, uses, table);
            *node = body.map(
                columns
                    .iter()
                    .map(|&(id, own)| (id, table.expr(own)))
                    .collect(),
            );
        }
    });
}
