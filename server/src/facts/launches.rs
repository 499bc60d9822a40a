//! Which calls of host code are worth following to find the kernels that it instantiates.

use super::liveness::Pruning;
use super::reach::Edge;
use super::{Arg, Env, Instance, Program, Type, functions, names};
use crate::syntax::{Launchers, Node};

impl<'a> Program<'a> {
    /// The declarations that may lead to a kernel launch. `None` when any declaration may.
    pub(super) fn launchers(&self) -> Option<&'a Launchers> {
        self.recall(&self.calls.launchers, (), || self.ask_view(|view| view.unit.launchers()))
    }

    /// The edges of an instance that may lead to a kernel or a device lambda.
    pub(super) fn launching_edges(
        &self,
        instance: Instance<'a>,
        launchers: &Launchers,
    ) -> Vec<Edge<'a>> {
        let sites = self.recall(&self.calls.launching_sites, instance.function, || {
            // Asking for them again limits the cached answer to views that have the same launchers.
            self.launchers();
            let sites = super::reach::possible_sites(instance.function);
            self.keep(
                sites.filter(|&site| self.may_launch(site, launchers) && self.may_be_edge(site)),
            )
        });
        let live = self.live_among(sites, instance, Pruning::FrontEnd);
        let edges =
            live.into_iter().filter_map(|site| self.edge(instance, site, Pruning::FrontEnd));
        let leads_on = |edge: &Edge| {
            launchers.contains(edge.callee.function.item)
                || has_launcher(edge.callee.env, launchers)
        };
        edges.filter(leads_on).collect()
    }

    fn may_launch(&self, site: Node<'a>, launchers: &Launchers) -> bool {
        let name = functions::called_name(site)
            .or(site.only("template_function"))
            .filter(|&node| names::is_name(node));
        site.is("lambda_expression")
            || launchers.has_class
            || name.is_some_and(|name| launchers.declares(&name.base_name()))
    }
}

/// Whether a template is given a class whose methods may launch.
fn has_launcher(env: Env, launchers: &Launchers) -> bool {
    /// Arguments that nest deeper than this are taken to have one.
    const MAX_VISITS: usize = 200;
    if !launchers.has_class {
        return false;
    }
    let mut pending: Vec<Arg> = env.arguments().collect();
    for _ in 0..MAX_VISITS {
        match pending.pop() {
            None => return false,
            Some(Arg::Pack(arguments)) => pending.extend(arguments),
            Some(Arg::Type(ty)) => match ty.core() {
                Type::Record(record, _) if launchers.contains(record.item) => return true,
                Type::Record(_, env) => pending.extend(env.arguments()),
                Type::Foreign(_, arguments) => pending.extend(arguments),
                _ => {}
            },
            Some(_) => {}
        }
    }
    true
}
