<?php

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
    $scope = new Async\Scope();
    try {
        Async\await($scope->spawn($action), Async\timeout(slowed(10_000)));
    } catch (Throwable $thrown) {
        echo '  ', describe($thrown), "\n";
    }
    $scope->cancel();
    $scope->awaitAfterCancellation();
}

/** Starts the action once for each number from 0. */
function start_many($count, $action)
{
    return array_map(fn($n) => start(fn() => $action($n)), range(0, $count - 1));
}

/** A directory with these files, which lasts as long as the script. */
function directory_of($files)
{
    mkdir($directory = sys_get_temp_dir() . '/async' . bin2hex(random_bytes(6)));
    register_shutdown_function(fn() => exec('rm -r ' . escapeshellarg($directory)));
    foreach ($files as $name => $text) {
        is_dir(dirname("$directory/$name")) || mkdir(dirname("$directory/$name"), recursive: true);
        file_put_contents("$directory/$name", $text);
    }
    return $directory;
}
