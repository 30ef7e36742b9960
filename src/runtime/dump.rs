//! Coroutines in words: for `dump_coroutines()`, which shows the scope tree, and for reports.

use std::fmt::Write;

use super::{Coroutine, Scope, sched};
use crate::{
    reactor::Instant,
    sched::State,
    zend::{Array, ArrayKey, Handle, Result, Text, Value},
};

const MOST_FRAMES: i64 = 32;
const WITHOUT_ARGUMENTS: i64 = 2;
/// Deeper scopes are not indented further, or the text would grow with the square of the depth.
const MOST_INDENTS: usize = 16;

pub fn dump() -> Result<String> {
    Coroutine::current()?;
    let mut roots: Vec<_> = sched(|sched| sched.scope_owners()).into_iter().map(Scope::of_owner).collect();
    roots.retain(|scope| scope.parent().is_none());
    let (mut text, mut rest): (_, Vec<_>) = (String::new(), roots.into_iter().rev().map(|root| (root, 0)).collect());
    while let Some((scope, depth)) = rest.pop() {
        if scope.has_tasks() {
            let indent = "  ".repeat(MOST_INDENTS.min(depth));
            let state = if scope.is_cancelled() { ", cancelled" } else { "" };
            _ = writeln!(text, "{indent}scope #{}{state}", scope.as_object().id());
            scope.members().into_iter().for_each(|task| describe(&mut text, &indent, &Coroutine::of(task)));
            rest.extend(scope.children().into_iter().rev().map(|child| (child, depth + 1)));
        }
    }
    Ok(text)
}

fn describe(text: &mut String, indent: &str, coroutine: &Handle<Coroutine>) {
    let state = match coroutine.state() {
        Some(State::Parked) => format!("waiting for {}", describe_wait(coroutine)),
        Some(State::Running) => "running".into(),
        Some(_) if coroutine.is_started() => "ready".into(),
        Some(_) => "not started".into(),
        None => "ending".into(),
    };
    let origin =
        if coroutine.is_main() { "the main script".into() } else { format!("spawned at {}", coroutine.spawned_at()) };
    let (id, age) = (coroutine.as_object().id(), Instant::now().since(coroutine.born_at).as_secs_f64());
    let cancelled = if coroutine.is_cancel_requested() { ", cancelled" } else { "" };
    _ = writeln!(text, "{indent}  coroutine #{id} ({origin}, {age:.2} s old{cancelled}): {state}");
    let trace = coroutine.frame().map(|frame| frame.backtrace(WITHOUT_ARGUMENTS, MOST_FRAMES)).unwrap_or_default();
    for call in trace.as_array().into_iter().flat_map(Array::iter).filter_map(|(_, call)| call.as_array()) {
        _ = writeln!(text, "{indent}    {}", describe_call(call));
    }
}

fn describe_call(call: &Array) -> String {
    let field = |name: &str| call.get(&ArrayKey::Name(Text::new(name.as_bytes())));
    let text = |name| field(name).and_then(Value::as_text).map(Text::to_string).unwrap_or_default();
    // The name of an anonymous class goes on after a NUL.
    let class = text("class").split('\0').next().filter(|class| !class.is_empty()).map(|class| format!("{class}::"));
    let place = field("line").and_then(Value::as_int).map(|line| format!(" at {}:{line}", text("file")));
    format!("{}{}(){}", class.unwrap_or_default(), text("function"), place.unwrap_or_default())
}

pub(super) fn describe_wait(coroutine: &Coroutine) -> String {
    let sources =
        coroutine.awaiting().into_iter().map(|(kind, target, _)| match (target.as_object(), target.as_int()) {
            (Some(object), _) => format!("{kind} #{}", object.id()),
            (_, Some(fd)) => format!("{kind} on descriptor {fd}"),
            _ => kind,
        });
    sources.collect::<Vec<_>>().join(" or ")
}

pub(super) fn coroutine_name(coroutine: &Handle<Coroutine>) -> String {
    let id = coroutine.as_object().id();
    if coroutine.is_main() {
        format!("the main script (#{id})")
    } else {
        format!("coroutine #{id}, spawned at {},", coroutine.spawned_at())
    }
}
