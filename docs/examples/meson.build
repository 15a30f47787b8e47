examples = {}
foreach source : ['saxpy.c', 'matmul.c', 'chunks.c', 'kmeans.c', 'overlap.cpp']
  name = source.split('.')[0]
  examples += {name: executable(name, source, dependencies: cupola_dep)}
endforeach
