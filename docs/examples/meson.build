examples = {}
foreach source : ['saxpy.c', 'matmul.c']
  name = source.split('.')[0]
  examples += {name: executable(name, source, dependencies: cupola_dep)}
endforeach
