<?php

/** A new folder with these files, by name. It is removed when the script ends. */
function scratch_folder($files = [])
{
    mkdir($folder = sys_get_temp_dir() . '/async-' . bin2hex(random_bytes(8)));
    register_shutdown_function(fn() => exec('rm -r ' . escapeshellarg($folder)));
    foreach ($files as $name => $text) {
        is_dir(dirname("$folder/$name")) || mkdir(dirname("$folder/$name"), recursive: true);
        file_put_contents("$folder/$name", $text);
    }
    return $folder;
}

/** Compiles a C file to a shared library, and returns its path. The shell expands $flags. */
function compile_library($source, $flags = '')
{
    $library = scratch_folder() . '/library.so';
    passthru("cc -shared -fPIC $flags -o " . escapeshellarg($library) . ' ' . escapeshellarg($source) . ' 2>&1');
    return $library;
}
