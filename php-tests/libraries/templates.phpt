--TEST--
Twig and Blade templates that wait in mid-render keep their output apart
--SKIPIF--
<?php require __DIR__ . '/libraries.inc'; skip_without('Twig', 'Illuminate/View'); ?>
--FILE--
<?php
use Illuminate\Filesystem\Filesystem;
use Illuminate\View\{Compilers\BladeCompiler, Engines, Factory, FileViewFinder, ViewException};
use Twig\Error\RuntimeError;

require __DIR__ . '/../drivers/suite.inc';
require __DIR__ . '/libraries.inc';
require 'Twig/autoload.php';
require 'Illuminate/View/autoload.php';

function check_renders($render)
{
    $level = ob_get_level();
    $renders = start_many(3, fn($n) => $render("n$n", 20 + $n));
    cancel_while_waiting(fn() => $render('cancelled', 9000), 10);
    same($level, ob_get_level());
    foreach (await_each($renders) as $n => $page) {
        same("<n{$n}[n$n|n$n]n$n>", is_string($page) ? preg_replace('/\s/', '', $page) : $page);
    }
}

function blade()
{
    $directory = scratch_folder([
        'page.blade.php' => '<{{ $name }} @include("part") {{ $name }}>',
        'part.blade.php' => '[{{ $name }} @php(Async\delay($pause)) | {{ $name }}]',
        'layout.blade.php' => '<{{ $name }} @yield("body") {{ $name }}>',
        'child.blade.php' => '@extends("layout") @section("body") @include("part") @endsection',
    ]);
    [$files, $engines] = [new Filesystem(), new Engines\EngineResolver()];
    $engines->register('blade', fn() => new Engines\CompilerEngine(new BladeCompiler($files, $directory), $files));
    $views = new Factory($engines, new FileViewFinder($files, [$directory]), new Illuminate\Events\Dispatcher());
    $views->setContainer(new Illuminate\Container\Container());
    return $views;
}

/** Blade catches every Throwable, and wraps it once for each view. Newer versions of Twig wrap it once. */
function render_view($view, ...$arguments)
{
    try {
        return $view->render(...$arguments);
    } catch (ViewException | RuntimeError $thrown) {
        while (($thrown instanceof ViewException || $thrown instanceof RuntimeError) && $thrown->getPrevious()) {
            $thrown = $thrown->getPrevious();
        }
        throw $thrown;
    }
}

ob_start();
scenario('Twig', function () {
    $twig = new Twig\Environment(new Twig\Loader\ArrayLoader([
        'layout' => '<{{ name }}{% block body %}{% endblock %}{{ name }}>',
        'page' => '{% extends "layout" %}{% block body %}{% set part %}{{ include("part") }}{% endset %}{{ part }}{% endblock %}',
        'part' => '[{{ name }}{{ wait(pause) }}|{{ name }}]',
    ]));
    $twig->addFunction(new Twig\TwigFunction('wait', 'Async\delay'));
    check_renders(fn($name, $pause) => render_view($twig, 'page', compact('name', 'pause')));
});
scenario('Blade', function () {
    $views = blade();
    check_renders(fn($name, $pause) => render_view($views->make('page', compact('name', 'pause'))));
});
// A factory keeps the sections of the page that it is rendering.
scenario('Blade with sections, a factory each', function () {
    check_renders(fn($name, $pause) => render_view(blade()->make('child', compact('name', 'pause'))));
});
same(1, ob_get_level());
?>
--EXPECT--
Twig
Blade
Blade with sections, a factory each
