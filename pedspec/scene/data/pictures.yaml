fittings: {grid: [4, 4], cells: {drain: [], manhole: []}}
