//! Counters of the runtime and of the machine.

use std::{cell::Cell, io};

use crate::{
    functions,
    reactor::cpu::{self, Times},
    runtime::{self, errors},
    zend::{self, Array, ClassBuilder, ClassSlot, Object, PhpThread, Result, Value, engine},
};

static SNAPSHOT: ClassSlot = ClassSlot::new();
static LAST_READING: PhpThread<Cell<Option<Times>>> = PhpThread::new(Cell::new(None));

const FIELDS: [&str; 6] = ["wallNs", "processUserNs", "processSystemNs", "systemIdleNs", "systemBusyNs", "cpuCount"];

pub fn register() {
    let methods = functions! { "static now(): Async\\CpuSnapshot" => |_| snapshot(), };
    ClassBuilder::new("Async\\CpuSnapshot").methods(methods).record(&FIELDS.map(|name| ("int", name)), &SNAPSHOT);
    zend::register_functions(functions! {
        "Async\\runtime_stats(): array" => |_| Ok(runtime_stats()),
        "Async\\available_parallelism(): int" => |_| Ok(std::thread::available_parallelism().map_or(1, usize::from)),
        "Async\\cpu_usage(): array" => |_| cpu_usage(),
        "Async\\loadavg(): ?array" => |_| Ok(load_average()),
    });
}

fn read_times() -> Result<Times> {
    Times::now()
        .map_err(|error: io::Error| errors::new(&errors::INPUT_OUTPUT, format!("Cannot read /proc/stat: {error}")))
}

fn snapshot() -> Result<Object> {
    let times = read_times()?;
    let values = [times.wall, times.user, times.system, times.host_idle, times.host_busy, times.cpus];
    SNAPSHOT.get().record::<6>(std::array::from_fn(|index| (FIELDS[index], (values[index] as i64).into())))
}

fn load_average() -> Option<Array> {
    cpu::load_average().map(Array::from_iter)
}

fn cpu_usage() -> Result<Array> {
    let now = read_times()?;
    let before = LAST_READING.replace(Some(now)).unwrap_or(now);
    let gained = |pick: fn(&Times) -> u64| pick(&now).saturating_sub(pick(&before)) as f64;
    let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
    let (wall, busy) = (gained(|times| times.wall), gained(|times| times.host_busy));
    let cores = share(gained(|times| times.user + times.system), wall).min(now.cpus as f64);
    Ok(Array::of_fields([
        ("process_cores", cores.into()),
        ("process_percent", (100.0 * share(cores, now.cpus as f64)).into()),
        ("system_percent", (100.0 * share(busy, busy + gained(|times| times.host_idle))).into()),
        ("cpu_count", (now.cpus as i64).into()),
        ("interval_sec", (wall / 1e9).into()),
        ("loadavg", load_average().into()),
    ]))
}

fn runtime_stats() -> Array {
    let (ready, stacks, size) = (runtime::ready_coroutines(), runtime::stack_counts(), engine::fiber_stack_size());
    Array::of_fields([
        ("coroutines_total", runtime::live_coroutines().into()),
        ("coroutines_active", (ready + usize::from(runtime::is_started())).into()),
        // We have one ready queue, and no microtasks.
        ("microtasks_queue", Value::from(0usize)),
        ("coroutine_queue", ready.into()),
        ("resumed_queue", 0usize.into()),
        ("fiber_pool_count", stacks.idle.into()),
        ("fiber_pool_capacity", stacks.capacity.into()),
        ("fiber_pool_min", stacks.kept.into()),
        ("fiber_stack_size", size.into()),
        ("fiber_pool_virtual_bytes", (stacks.idle * size).into()),
        ("fibers_total", stacks.total.into()),
    ])
}
