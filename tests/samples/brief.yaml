text: A harbour pilot, terse and dry
name: Mara Voss
birth_date: 1974-03-09
people:
  - {name: Henrik Voss, relation: father, birth_date: 1946, death_date: 1986-11-02}
  - {name: Colin Reyes, relation: husband, start: 1999, end: 2005}
  - {name: Ruth Adler, relation: wife, start: 2015}
places: [{place: "Duluth, Minnesota", end: 1992}, {place: "Astoria, Oregon", start: 2012}]
jobs: [{job: tug captain, start: 2001, end: 2012}, {job: bar pilot, start: 2012}]
events: [{date: 2009-01-17, what: "Her tug, the Kittiwake, sank.", importance: 10}]
secrets: [{what: She falsified the log., known_by: [Ruth Adler], revealed_when: someone shows her the page}]
