# Two questions of the US General Social Survey (NORC), in its own words. The ids are its
# variables' names, so that `survey` finds each respondent's real answer among the carried columns.
- id: happy
  question: >-
    Taken all together, how would you say things are these days--would you say that you are
    very happy, pretty happy, or not too happy?
  options: [Very Happy, Pretty Happy, Not Too Happy]
- id: polviews
  question: >-
    We hear a lot of talk these days about liberals and conservatives. I'm going to show you a
    seven-point scale on which the political views that people might hold are arranged from
    extremely liberal--point 1--to extremely conservative--point 7. Where would you place
    yourself on this scale?
  scale:
    - Extremely Liberal
    - Liberal
    - Slightly Liberal
    - Moderate
    - Slightly Conservative
    - Conservative
    - Extremely Conservative
