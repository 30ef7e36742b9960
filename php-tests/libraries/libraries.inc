<?php

require_once __DIR__ . '/../support/files.inc';

// Debian's packages, for any PHP. They are older than PHP 8.5, which deprecates some of their code.
set_include_path('/usr/share/php');
error_reporting(E_ALL & ~E_DEPRECATED);

/** For a SKIPIF section. */
function skip_without(...$libraries)
{
    foreach ($libraries as $library) {
        stream_resolve_include_path("$library/autoload.php") or exit("skip needs Debian's package of $library");
    }
}

/** Prints the title, and a line if the scenario fails. */
function scenario($title, $action)
{
    echo "$title\n";
    run_scenario('failed', $action, milliseconds: 10_000);
}

/** Starts the action once for each number from 0. */
function start_many($count, $action)
{
    return array_map(fn($n) => start(fn() => $action($n)), range(0, $count - 1));
}
