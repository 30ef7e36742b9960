<?php

require_once __DIR__ . '/../support/files.inc';
require_once __DIR__ . '/process.inc';

/** The FPM that belongs to this PHP, or null. Debian's must have one, so there its absence fails the tests. */
function fpm_binary()
{
    $binary = dirname(PHP_BINARY, 2) . '/sbin/' . str_replace('php', 'php-fpm', basename(PHP_BINARY));
    return is_executable($binary) || shell_exec('dpkg-query --search ' . escapeshellarg(PHP_BINARY) . ' 2>/dev/null')
        ? $binary
        : null;
}

function skip_without_fpm()
{
    fpm_binary() or exit('skip this PHP has no FPM');
}

/** Runs the scenario under `php -S` and FPM. Prints its output once if they agree. */
function on_each_server($scenario, $ini = [])
{
    $outputs = [];
    foreach (fpm_binary() ? [BuiltInServer::class, FpmServer::class] : [BuiltInServer::class] as $class) {
        ob_start();
        $scenario(new $class($ini));
        $outputs[$class] = ob_get_clean();
    }
    foreach (array_unique($outputs) as $class => $output) {
        echo $class === BuiltInServer::class ? '' : "But on $class:\n", $output;
    }
}

/** A web server with one PHP worker, so that each request meets whatever the last one left. */
abstract class WebServer
{
    public $address;
    protected $folder;
    protected $processes = [];

    abstract protected function start($options, $environment);

    public function __construct($ini = [], $environment = [])
    {
        $this->folder = scratch_folder();
        $this->address = free_address();
        $ini += [
            'display_errors' => 0, 'log_errors' => 1, 'error_log' => "$this->folder/notes", 'html_errors' => 0,
            'error_reporting' => E_ALL, 'output_buffering' => 0, 'max_execution_time' => 30, 'memory_limit' => '128M',
            'opcache.file_update_protection' => 0,
        ];
        $options = array_merge(...array_map(fn($name) => ['-d', "$name=$ini[$name]"], array_keys($ini)));
        $this->page('worker', 'echo getmypid();');
        $this->start($options, $environment);
        end($this->processes)->waitUntilListening("tcp://$this->address");
    }

    /** The code gets the API's names, and note(), which writes to the error log. */
    public function page($name, $code)
    {
        file_put_contents("$this->folder/$name.php", '<?php use Async\{Channel, Scope, TaskGroup}; '
            . 'use function Async\{await, await_all_or_fail, delay, protect, spawn, suspend, timeout}; '
            . 'function note($text) { error_log($text); } ' . $code);
    }

    public function publish($file)
    {
        copy($file, "$this->folder/" . basename($file));
    }

    /** Sends a request, and returns the connection. */
    public function open($name, $query = '')
    {
        $connection = stream_socket_client("tcp://$this->address");
        stream_set_timeout($connection, 20);
        fwrite($connection, "GET /$name.php?$query HTTP/1.0\r\n\r\n");
        return $connection;
    }

    /** Returns the status and the body. */
    public function get($name, $query = '')
    {
        [$head, $body] = explode("\r\n\r\n", stream_get_contents($this->open($name, $query)), 2) + ['', ''];
        return [(int) substr($head, 9, 3), $body];
    }

    /** The worker's process id. It answers only once its earlier requests have ended. */
    public function worker()
    {
        [$status, $pid] = $this->get('worker');
        return $status === 200 ? (int) $pid : throw new RuntimeException("No worker: {$this->processes[0]->output()}");
    }

    /** Takes what the earlier requests logged, without times, places and traces. */
    public function takeLog()
    {
        $this->worker();
        $log = (string) @file_get_contents("$this->folder/notes");
        file_put_contents("$this->folder/notes", '');
        $noise = ['/^\[.*?\] /m', '/^(Stack trace:|#\d+ .*|  thrown in .*|)\n/m', '/ in (\S+|\[no active file\])(:| on line )\d+$/m'];
        return preg_replace($noise, '', str_replace("$this->folder/", '', $log));
    }

    /** Requests a new page. Prints the response and the log, and complains if the worker did not survive. */
    public function visit($name, $code)
    {
        $this->page($name, $code);
        $worker = $this->worker();
        show("-- $name", ...$this->get($name));
        echo $this->takeLog(), $this->worker() === $worker ? '' : "THE WORKER DIED\n";
    }
}

final class BuiltInServer extends WebServer
{
    protected function start($options, $environment)
    {
        $this->processes[] = new Process([PHP_BINARY, ...$options, '-S', $this->address, '-t', $this->folder], $environment);
    }
}

final class FpmServer extends WebServer
{
    protected function start($options, $environment)
    {
        file_put_contents("$this->folder/fpm.conf", <<<CONF
            [global]
            error_log = $this->folder/fpm.log
            [test]
            listen = $this->folder/fpm.socket
            pm = static
            pm.max_children = 1
            clear_env = no
            CONF);
        $temporary = array_map(fn($kind) => "{$kind}_temp_path $kind;", ['client_body', 'fastcgi', 'proxy', 'scgi', 'uwsgi']);
        $temporary = implode(' ', $temporary);
        file_put_contents("$this->folder/nginx.conf", <<<CONF
            daemon off;
            master_process off;
            pid nginx.pid;
            events {}
            http {
                access_log off;
                $temporary
                server {
                    listen $this->address;
                    location / {
                        fastcgi_pass unix:$this->folder/fpm.socket;
                        fastcgi_buffering off;
                        fastcgi_param SCRIPT_FILENAME $this->folder\$uri;
                        fastcgi_param REQUEST_METHOD \$request_method;
                        fastcgi_param QUERY_STRING \$query_string;
                    }
                }
            }
            CONF);
        $fpm = [fpm_binary(), ...$options, '--nodaemonize', '--force-stderr', '--allow-to-run-as-root'];
        $this->processes[] = new Process([...$fpm, '-c', php_ini_loaded_file(), '-y', "$this->folder/fpm.conf"], $environment);
        $this->processes[0]->waitUntilListening("unix://$this->folder/fpm.socket");
        $nginx = ['env', 'PATH=' . getenv('PATH') . ':/usr/sbin', 'nginx'];
        $this->processes[] = new Process([...$nginx, '-e', 'stderr', '-p', $this->folder, '-c', 'nginx.conf']);
    }
}
